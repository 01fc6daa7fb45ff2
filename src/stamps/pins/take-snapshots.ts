import { nameOf } from '../../flux/metadata.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { Policy } from '../../model/policy.js';
import { isOwnWrite } from '../../model/request.js';
import type { StampInput } from '../../model/stamp.js';
import type { JsonObject } from '../../syntax/json.js';
import { type Pin, type PinnedReference, sameSource } from './pins.js';
import { snapshotName, snapshotOf, versionOf } from './snapshot.js';

// Each costs two reads and a write inside one review.
const MAX_REFERENCES = 100;

/** Leaves out what `takeSnapshots` refuses to read. */
export function readable(references: readonly PinnedReference[], policy: Policy): PinnedReference[] {
  if (references.length > MAX_REFERENCES) return [];
  return references.filter(({ kind }) => kind !== 'Secret' || policy.pinSecrets);
}

/** A pin for each source: the standing one, or one with a new snapshot. */
export async function takeSnapshots(
  { request, policy }: StampInput,
  cluster: ClusterView,
  references: readonly PinnedReference[],
  standing: readonly Pin[],
): Promise<{ pins: Pin[]; snapshots: JsonObject[] }> {
  if (references.length > MAX_REFERENCES) throw new Error(`valuesFrom has more than ${MAX_REFERENCES} entries`);
  const release = nameOf(request.object) || request.name;
  const snapshots: JsonObject[] = [];

  const pin = async (reference: PinnedReference): Promise<Pin> => {
    const { kind, source } = reference;
    const earlier = standing.find(sameSource(reference));
    if (earlier && (earlier.snapshot || !isOwnWrite(request))) return earlier;
    if (kind === 'Secret' && !policy.pinSecrets) {
      throw new Error(`${source} is a Secret; ask the operator to set pinValues.secrets, or remove this annotation`);
    }
    const live = await cluster.get(kind, request.namespace, source);
    const required = references.filter(sameSource(reference)).some(({ optional }) => !optional);
    if (!live && required) return { kind, source };
    if (live) snapshots.push(snapshotOf(release, kind, live));
    return { kind, source, snapshot: snapshotName(release, kind, source, versionOf(live)) };
  };

  const distinct = references.filter((reference) => references.find(sameSource(reference)) === reference);
  return { pins: await Promise.all(distinct.map(pin)), snapshots };
}
