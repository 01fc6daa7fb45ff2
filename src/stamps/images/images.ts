import { IMAGES } from '../../flux/annotations.js';
import { needsServe, type Stamp, type StampContext } from '../../model/stamp.js';
import { decideImages, type ImageDecision } from './image-decision.js';
import { fillSlots, setSlots, type Slot, slotsOf, wantsImages } from './image-slots.js';
import { formatImageState, type ImageState, imageStateOf } from './image-state.js';

/** The value last set for each policy reference; null for one that has given none yet. */
export function imagesOf(object: unknown): Map<string, string | null> {
  return imageStateOf(object).followed;
}

/** Sets fields and marked scalars from ImagePolicies, and holds them against re-applies of the older value in Git. */
export const images: Stamp = {
  id: 'image-policy',
  kinds: ['HelmRelease', 'Kustomization'],
  optedIn: wantsImages,
  async apply(context) {
    const { request, draft, cluster, report } = context;
    const slots = wantsImages(request.object) ? slotsOf(request.kind, request.object) : [];
    const [first] = slots;
    if (!first) return draft.annotate(IMAGES, undefined);
    if (!cluster) report('warn', needsServe(first.origin, 'no image policy is followed'));
    if (!cluster && imagesOf(request.oldObject).size === 0) return;

    const decisions = await decideImages(context, slots);
    tellWriter(context, decisions);
    carryOut(context, decisions);
  },
};

/** Each reason once, however many slots share it. */
function tellWriter({ report }: StampContext, decisions: readonly ImageDecision[]): void {
  const told = new Set<string>();
  for (const { slot, reason, severity } of decisions) {
    const finding = `${severity} ${reason}`;
    if (!severity || told.has(finding)) continue;
    told.add(finding);
    report(severity, { field: slot.origin, line: slot.line, message: reason });
  }
}

function carryOut({ request, draft }: StampContext, decisions: readonly ImageDecision[]): void {
  const state: ImageState = { followed: new Map(), kept: new Map() };
  const keptValues = new Map<Slot, string>();
  for (const { slot, followed, kept } of decisions) {
    state.followed.set(slot.reference, followed ?? null);
    if (!kept) continue;
    state.kept.set(kept.key, kept.value);
    keptValues.set(slot, kept.value);
  }
  // First, so that a patch is as it was stored by the time that `fillSlots` compares the two.
  setSlots(draft, keptValues);
  fillSlots(request.kind, draft, (reference) => state.followed.get(reference) ?? undefined, request.oldObject);
  draft.annotate(IMAGES, formatImageState(state));
}
