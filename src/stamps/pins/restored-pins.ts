import { nameOf } from '../../flux/metadata.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { ReviewRequest } from '../../model/request.js';
import { asObject } from '../../flux/views/common.js';
import type { JsonObject } from '../../syntax/json.js';
import { namesSnapshot, type Pin, readingOf, referencesOf } from './pins.js';
import { isTakenFrom, remakeSnapshot } from './snapshot-pins.js';
import { originOf, partsOf, snapshotName } from './snapshot.js';

export interface Restored {
  readonly pin: Pin;
  /** Made again from the source, and yet to be stored. */
  readonly snapshot?: JsonObject;
  /** Its snapshot has not been restored, so Flux stops. */
  readonly isWaiting?: boolean;
}

/** Of the pins that a new release brings from a backup, those that it keeps, so that it reads what it ran. */
export async function restorePins(
  request: ReviewRequest,
  pins: readonly Pin[],
  cluster: ClusterView,
): Promise<Restored[]> {
  const { object, namespace } = request;
  const restore = async (pin: Pin): Promise<Restored[]> => {
    if (!pin.snapshot || !namesSnapshot(object, pin)) return [];
    if (isTakenFrom(object, pin, undefined)) return [{ pin }];
    const [snapshot, source] = await Promise.all([
      cluster.get(pin.kind, namespace, pin.snapshot),
      cluster.get(pin.kind, namespace, pin.source),
    ]);
    if (snapshot) return isSnapshotFor(object, pin, originOf(pin.kind, snapshot)?.version) ? [{ pin }] : [];
    if (pin.version && !isSnapshotFor(object, pin, pin.version)) return [];

    const remade = remakeSnapshot({ ...object, metadata: { name: nameOf(object), namespace } }, pin, source);
    if (remade) return [{ pin, snapshot: remade }];
    // The source was never away, so only the release is restored. Its snapshot went with it, and none is on its way.
    if (pin.version && partsOf(pin.version).uid === asObject(source).metadata.uid) return [];
    return [{ pin, isWaiting: true }];
  };
  return (await Promise.all(pins.map(restore))).flat();
}

/** Not for a copy of the manifest under another name, or one that reads other keys. */
function isSnapshotFor(release: JsonObject, pin: Pin, version: string | undefined): boolean {
  if (!version || pin.snapshot !== snapshotName(nameOf(release), pin.kind, pin.source, version)) return false;
  const held = partsOf(version).keys;
  return !held || readingOf(pin, referencesOf(release, [pin])).keys.every((key) => held.includes(key));
}
