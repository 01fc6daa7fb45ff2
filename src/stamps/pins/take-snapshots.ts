import { nameOf } from '../../flux/metadata.js';
import { asObject } from '../../flux/views/common.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { Policy } from '../../model/policy.js';
import { isOwnWrite, type ReviewRequest } from '../../model/request.js';
import { shortHash } from '../../syntax/digest.js';
import type { JsonObject } from '../../syntax/json.js';
import { namesSnapshot, type Pin, type PinnedReference, type Reading, readingOf, sameSource } from './pins.js';
import { isTakenFrom, mayPin } from './snapshot-pins.js';
import { dataOf, originOf, partsOf, snapshotName, snapshotOf, versionOf, withKeys } from './snapshot.js';

// Each costs two reads and a write inside one review.
const MAX_REFERENCES = 100;

/** One source of one release. */
interface Job extends Pick<Pin, 'kind' | 'source'>, Reading {
  readonly request: ReviewRequest;
  readonly cluster: ClusterView;
}

interface Taken {
  readonly pin: Pin;
  /** Set when it has yet to be stored. */
  readonly snapshot?: JsonObject;
}

/** Leaves out what fluxgate may not read, or has no time for. */
export function readable(references: readonly PinnedReference[], policy: Policy): PinnedReference[] {
  return references.length > MAX_REFERENCES ? [] : references.filter((reference) => mayPin(reference, policy));
}

/** A pin for each source: the standing one, or one with a new snapshot. */
export async function takeSnapshots(
  request: ReviewRequest,
  cluster: ClusterView,
  references: readonly PinnedReference[],
  standing: readonly Pin[],
): Promise<{ pins: Pin[]; snapshots: JsonObject[] }> {
  if (references.length > MAX_REFERENCES) throw new Error(`valuesFrom has more than ${MAX_REFERENCES} entries`);
  const distinct = references.filter((reference) => references.find(sameSource(reference)) === reference);
  const taken = await Promise.all(
    distinct.map(({ kind, source }) => {
      const job = { request, cluster, kind, source, ...readingOf({ kind, source }, references) };
      const earlier = standing.find(sameSource(job));
      return earlier ? keep(job, earlier) : take(job);
    }),
  );
  return {
    pins: taken.map(({ pin }) => pin),
    snapshots: taken.flatMap(({ snapshot }) => (snapshot ? [snapshot] : [])),
  };
}

async function take(job: Job): Promise<Taken> {
  const { request, cluster, kind, source, keys, optional } = job;
  const live = await cluster.get(kind, request.namespace, source);
  if (live) return copy(job, withKeys(versionOf(live), keys), live);
  const snapshot = optional ? snapshotName(releaseOf(request), kind, source, versionOf(undefined)) : undefined;
  return { pin: { kind, source, snapshot } };
}

async function keep(job: Job, pin: Pin): Promise<Taken> {
  const { request, cluster } = job;
  const { object, oldObject, namespace } = request;
  // Only the reconciler and a restore catch up, so that a re-apply changes nothing.
  const catchesUp = isOwnWrite(request) || !oldObject;
  if (!pin.snapshot) return catchesUp ? take(job) : { pin };
  if (isTakenFrom(object, pin, undefined)) return { pin };

  const returnsToSnapshot = oldObject !== undefined && !namesSnapshot(oldObject, pin);
  const isUnexamined = catchesUp && !pin.version;
  if (!returnsToSnapshot && !isUnexamined) return { pin };

  const snapshot = await cluster.get(pin.kind, namespace, pin.snapshot);
  if (!snapshot && returnsToSnapshot) return take(job);
  return isUnexamined ? examine(job, pin, snapshot) : { pin };
}

/** Completes a pin that has only its snapshot's name. */
function examine(job: Job, pin: Pin, snapshot: JsonObject | undefined): Taken {
  const { kind, source, keys, optional } = job;
  const version = snapshot && originOf(kind, snapshot)?.version;
  // Nothing says which keys it had, so Flux must stop at any.
  if (!version) return { pin: { kind, source, snapshot: pin.snapshot, required: optional ? keys : undefined } };

  const holdsUnread = Object.keys(asObject(snapshot).data ?? {}).some((key) => !keys.includes(key));
  if (kind === 'Secret' && holdsUnread) return copy(job, withKeys(partsOf(version).sourceVersion, keys), snapshot);
  return { pin: { ...copy(job, version, snapshot).pin, snapshot: pin.snapshot } };
}

function copy({ request, kind, source, keys, optional }: Job, version: string, from: JsonObject): Taken {
  const data = dataOf(from, keys);
  const snapshot = snapshotOf(kind, request.namespace, { release: releaseOf(request), source, version }, data);
  // Nothing that is derived from a Secret's data may show in the release.
  const digest = kind === 'Secret' ? undefined : shortHash(data);
  // Flux skips an optional entry whose snapshot is lost, and upgrades to the chart's defaults. It skips a missing key
  // too, so such an entry stays optional.
  const present = keys.filter((key) => Object.hasOwn(data, key));
  const required = optional && present.length > 0 ? present : undefined;
  return { pin: { kind, source, snapshot: nameOf(snapshot), version, digest, required }, snapshot };
}

function releaseOf({ object, name }: ReviewRequest): string {
  return nameOf(object) || name;
}
