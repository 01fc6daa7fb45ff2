import { nameOf } from '../flux/metadata.js';
import type { Policy } from '../model/policy.js';
import { type Pin, pinStateOf } from '../stamps/pins/pins.js';
import { snapshotName, versionOf } from '../stamps/pins/snapshot.js';
import type { JsonObject } from '../syntax/json.js';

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
