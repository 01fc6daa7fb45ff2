import { nameOf, namespaceOf } from '../../flux/metadata.js';
import type { Policy } from '../../model/policy.js';
import { shortHash } from '../../syntax/digest.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import { namesSnapshot, type Pin, pinStateOf, readingOf, referencesOf } from './pins.js';
import { dataOf, partsOf, snapshotName, snapshotOf, versionOf } from './snapshot.js';

export type SnapshotPin = Pin & { readonly snapshot: string };

/** The pins whose snapshots Flux reads. */
export function snapshotPinsOf(release: JsonObject): SnapshotPin[] {
  const pins = pinStateOf(release)?.pins ?? [];
  return pins.filter((pin): pin is SnapshotPin => pin.snapshot !== undefined && namesSnapshot(release, pin));
}

/** Whether the policy lets fluxgate read and copy objects of this kind. */
export function mayPin({ kind }: Pick<Pin, 'kind'>, { stamps, pinSecrets }: Policy): boolean {
  return stamps.pinValues && (pinSecrets || kind !== 'Secret');
}

/** Whether the source, or its absence, is as it was when the snapshot was taken. Its metadata is enough. */
export function isTakenFrom(release: JsonObject, pin: Pin, source: JsonObject | undefined): boolean {
  if (pin.version) return partsOf(pin.version).sourceVersion === versionOf(source);
  return pin.snapshot === snapshotName(nameOf(release), pin.kind, pin.source, versionOf(source));
}

/** The keys of a source that the release reads, and in which it differs from its snapshot. */
export function heldKeys(release: JsonObject, pin: Pin, source: unknown, snapshot: unknown): string[] {
  return keysRead(release, pin).filter((key) => valueAt(source, 'data', key) !== valueAt(snapshot, 'data', key));
}

/** The pin's snapshot, made again from a source that still has what it held. Undefined for any other. */
export function remakeSnapshot(release: JsonObject, pin: Pin, source: JsonObject | undefined): JsonObject | undefined {
  if (!source) return undefined;
  const { version = versionOf(source) } = pin;
  const data = dataOf(source, keysRead(release, pin));
  if (!isTakenFrom(release, pin, source) && pin.digest !== shortHash(data)) return undefined;

  const origin = { release: nameOf(release), source: pin.source, version };
  const snapshot = snapshotOf(pin.kind, namespaceOf(release), origin, data);
  return nameOf(snapshot) === pin.snapshot ? snapshot : undefined;
}

function keysRead(release: JsonObject, pin: Pin): readonly string[] {
  return readingOf(pin, referencesOf(release, [pin])).keys;
}
