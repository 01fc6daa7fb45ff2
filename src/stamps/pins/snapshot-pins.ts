import { nameOf } from '../../flux/metadata.js';
import type { Policy } from '../../model/policy.js';
import { type Pin, pinStateOf, referencesOf, sameSource } from './pins.js';
import { snapshotName, versionOf } from './snapshot.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';

export type SnapshotPin = Pin & { readonly snapshot: string };

/** A release's pins that have a snapshot, of the kinds that the policy lets the leader read. */
export function snapshotPinsOf(release: JsonObject, { stamps, pinSecrets }: Policy): SnapshotPin[] {
  const pins = stamps.pinValues ? (pinStateOf(release)?.pins ?? []) : [];
  return pins.filter((pin): pin is SnapshotPin => Boolean(pin.snapshot) && (pinSecrets || pin.kind !== 'Secret'));
}

/** Whether the source, or its absence, is as it was when the snapshot was taken. */
export function isTakenFrom(release: JsonObject, pin: Pin, source: JsonObject | undefined): boolean {
  return pin.snapshot === snapshotName(nameOf(release), pin.kind, pin.source, versionOf(source));
}

/** The keys of a source that the release reads, and in which it differs from its snapshot. */
export function heldKeys(release: JsonObject, pin: Pin, source: unknown, snapshot: unknown): string[] {
  const keys = referencesOf(release, [pin])
    .filter(sameSource(pin))
    .map(({ key }) => key);
  return [...new Set(keys)].filter((key) => valueAt(source, 'data', key) !== valueAt(snapshot, 'data', key));
}
