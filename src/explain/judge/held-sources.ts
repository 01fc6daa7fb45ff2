import { namespaceOf } from '../../flux/metadata.js';
import { pinStateOf } from '../../stamps/pins/pins.js';
import {
  heldKeys,
  isTakenFrom,
  remakeSnapshot,
  type SnapshotPin,
  snapshotPinsOf,
} from '../../stamps/pins/snapshot-pins.js';
import type { JsonObject } from '../../syntax/json.js';
import { type ClusterReader, Forbidden, orForbidden } from '../read/cluster-reader.js';

/** A source of pinned values that is not as the release has it. */
export interface HeldSource {
  readonly pin: SnapshotPin;
  /** Those of the source's `data` that differ. */
  readonly keys: readonly string[];
  readonly source: JsonObject | undefined;
  readonly snapshot: JsonObject | undefined;
}

export interface PinCheck {
  readonly held: HeldSource[];
  /** Their snapshots are gone, and cannot be made again. */
  readonly lost: SnapshotPin[];
  readonly refusals: string[];
}

/** Compares as the leader does. */
export async function checkPins(release: JsonObject, reader: ClusterReader): Promise<PinCheck> {
  const check: PinCheck = { held: [], lost: [], refusals: [] };
  // While a new chart version arrives, a changed source is taken.
  if (pinStateOf(release)?.arriving) return check;

  const namespace = namespaceOf(release);
  const compare = async (pin: SnapshotPin): Promise<void> => {
    if (isTakenFrom(release, pin, await reader.find(pin.kind, namespace, pin.source))) return;
    const read = (name: string): Promise<JsonObject | undefined> => reader.get(pin.kind, namespace, name);
    const [source, snapshot] = await Promise.all([read(pin.source), read(pin.snapshot)]);
    // The leader makes it again.
    if (!snapshot && remakeSnapshot(release, pin, source)) return;
    if (!snapshot && !isTakenFrom(release, pin, undefined)) return void check.lost.push(pin);
    const keys = heldKeys(release, pin, source, snapshot);
    if (keys.length > 0) check.held.push({ pin, keys, source, snapshot });
  };
  for (const pin of snapshotPinsOf(release)) {
    const outcome = await orForbidden(compare(pin));
    if (outcome instanceof Forbidden) check.refusals.push(outcome.message);
  }
  return check;
}
