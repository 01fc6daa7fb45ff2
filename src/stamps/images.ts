import { IMAGE_FALLBACK, IMAGES } from '../flux/annotations.js';
import { latestImage } from '../flux/image-policy.js';
import { annotationOf, isSuspended } from '../flux/metadata.js';
import type { ClusterView } from '../review/cluster-view.js';
import { isOwnWrite } from '../review/request.js';
import type { JsonObject } from '../syntax/json.js';
import { fillSlots, type Slot, slotsOf, wantsImages } from './image-slots.js';
import { isResuming, needsServe, type Stamp, type StampContext, stateOf } from './stamp.js';

// Each is a live read inside one review.
const MAX_POLICIES = 200;

/** The value last set for each policy reference; null for one that has given none yet. */
export function imagesOf(object: unknown): Map<string, string | null> {
  const entries = Object.entries(stateOf(object, IMAGES) ?? {});
  return new Map(entries.map(([reference, value]) => [reference, typeof value === 'string' ? value : null]));
}

type Lookup = { value: string } | { problem: string };

/** Sets fields and marked scalars from ImagePolicies, and holds them against re-applies of the older value in Git. */
export const images: Stamp = {
  id: 'image-policy',
  kinds: ['HelmRelease', 'Kustomization'],
  optedIn: wantsImages,
  async apply(context) {
    const { request, draft, cluster } = context;
    const { kind, object, oldObject } = request;
    const slots = wantsImages(object) ? slotsOf(kind, object) : [];
    const [first] = slots;
    if (!first) return draft.annotate(IMAGES, undefined);
    if (!cluster) context.report('warn', needsServe(first.origin, 'no image policy is followed'));

    const recorded = imagesOf(oldObject);
    const oldSlots = oldObject && wantsImages(oldObject) ? slotsOf(kind, oldObject) : [];
    const distinct = [...new Map(slots.map((slot) => [slot.reference, slot])).values()];
    const lookups = cluster ? await lookUp(context, cluster, distinct, recorded, oldSlots) : [];

    const next = new Map<string, string | null>();
    distinct.forEach((slot, position) => {
      const lookup = lookups[position];
      // When the author names another policy, the field keeps what the one before gave it.
      const before = oldSlots.find(({ id }) => id === slot.id)?.reference ?? '';
      const last = (recorded.has(slot.reference) ? recorded.get(slot.reference) : recorded.get(before)) ?? null;
      next.set(slot.reference, lookup && 'value' in lookup ? lookup.value : last);
      if (lookup && 'problem' in lookup) reportUnresolved(context, slot, lookup.problem, last);
    });

    if (!cluster && recorded.size === 0) return;
    fillSlots(kind, draft, (reference) => next.get(reference) ?? undefined, oldObject);
    draft.annotate(
      IMAGES,
      JSON.stringify(Object.fromEntries([...next].sort(([one], [other]) => (one < other ? -1 : 1)))),
    );
  },
};

/** Undefined for a slot whose policy is not read on this write. */
function lookUp(
  { request, policy: operator, report }: StampContext,
  cluster: ClusterView,
  slots: readonly Slot[],
  recorded: ReadonlyMap<string, string | null>,
  oldSlots: readonly Slot[],
): Promise<(Lookup | undefined)[]> {
  if (slots.length > MAX_POLICIES) throw new Error(`an object may follow at most ${MAX_POLICIES} image policies`);
  const { object, oldObject, namespace } = request;
  const frozen = oldObject !== undefined && isSuspended(object);
  const refreshes = isOwnWrite(request) || isResuming(request);
  // One read a policy, so that its tag and its digest are of one image.
  const reads = new Map<string, Promise<JsonObject | undefined>>();

  const lookUpOne = async ({ reference, policy, origin, line }: Slot): Promise<Lookup | undefined> => {
    const name = `ImagePolicy ${policy.namespace}/${policy.name}`;
    const allowed = [...new Set([namespace, ...operator.imagePolicyNamespaces])];
    if (!operator.stamps.images || !allowed.includes(policy.namespace)) {
      const message = operator.stamps.images
        ? `${name} is in a namespace that the operator does not allow; use one in ${allowed.join(' or ')}`
        : `the operator has switched image policies off, so ${name} is not followed`;
      const isNew = !oldSlots.some((slot) => slot.reference === reference);
      report(isNew ? 'deny' : 'warn', { field: origin, line, message });
      return undefined;
    }
    if (frozen) return undefined;
    if (!refreshes && recorded.has(reference)) {
      return recorded.get(reference) === null ? { problem: `${name} has given no image yet` } : undefined;
    }
    if (!reads.has(name)) reads.set(name, cluster.get('ImagePolicy', policy.namespace, policy.name));
    try {
      const live = await reads.get(name);
      const value = latestImage(live, policy.part);
      if (value !== undefined) return { value };
      return { problem: live ? `${name} has no ${policy.part ?? 'image'}` : `${name} does not exist` };
    } catch (error) {
      return { problem: `${name} cannot be read (${(error as Error).message})` };
    }
  };
  return Promise.all(slots.map(lookUpOne));
}

function reportUnresolved(
  { request, report }: StampContext,
  { origin: field, line }: Slot,
  problem: string,
  last: string | null,
): void {
  if (request.oldObject || annotationOf(request.object, IMAGE_FALLBACK) === 'git') {
    const kept = last === null ? "the manifest's value is used" : 'the value last set is kept';
    return report('warn', { field, line, message: `${problem}; ${kept}` });
  }
  const wayOut = `apply the policies in an earlier Kustomization, or set ${IMAGE_FALLBACK}: git`;
  report('deny', { field, line, message: `${problem}, and the manifest's value may be old; ${wayOut}` });
}
