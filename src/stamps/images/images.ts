import { IMAGES } from '../../flux/annotations.js';
import { annotate, decision, type Decision, type Edit } from '../../model/decision.js';
import { Draft } from '../../model/draft.js';
import type { ReviewRequest } from '../../model/request.js';
import { needsServe, type Stamp, type StampInput } from '../../model/stamp.js';
import { fillSlots, setSlots, type Slot, slotsOf, wantsImages } from './image-slots.js';
import { formatImageState, type ImageState, imageStateOf, pausesImages } from './image-state.js';
import { chooseImages, PAUSED, type SlotChoice } from './slot-choice.js';

/** The value last set for each policy reference; null for one that has given none yet. */
export function imagesOf(object: unknown): Map<string, string | null> {
  return imageStateOf(object).followed;
}

/** Sets fields and marked scalars from ImagePolicies, and holds them against re-applies of the older value in Git. */
export const images: Stamp = {
  id: 'image-policy',
  kinds: ['HelmRelease', 'Kustomization'],
  optedIn: wantsImages,
  async decide(input) {
    const { request, cluster } = input;
    const slots = wantsImages(request.object) ? slotsOf(request.kind, request.object) : [];
    const [first] = slots;
    if (!first) return decision('unused', 'no field follows an ImagePolicy', [annotate(IMAGES, undefined)]);

    const choices = await chooseImages(input, slots);
    if (cluster) return { ...summarise(request, choices), edits: editsFor(input, choices), faults: faultsOf(choices) };
    const holdsValues = imagesOf(request.oldObject).size > 0;
    const edits = holdsValues ? editsFor(input, choices) : [];
    return { ...needsServe(first.origin, 'no image policy is followed'), edits };
  },
};

function summarise({ object, oldObject }: ReviewRequest, choices: readonly SlotChoice[]): Decision {
  const before = imagesOf(oldObject);
  const moved = new Set<string>();
  for (const { slot, followed } of choices) {
    const last = before.get(slot.reference);
    if (followed === undefined || followed === last) continue;
    // What the manifest had is the user's text, and may come from values.
    moved.add(`${slot.reference} changed from ${last ?? "the manifest's value"} to ${followed}`);
  }
  const details = [...moved];
  if (moved.size > 0 && oldObject)
    return { ...decision('recorded', details.join('; ')), event: 'ImageUpdated', details };

  const troubled = choices.find(({ severity }) => severity === 'deny') ?? choices.find(({ severity }) => severity);
  if (troubled) return decision(troubled.severity === 'deny' ? 'failed' : 'waiting', troubled.reason);
  if (pausesImages(object)) return decision('waiting', PAUSED);
  if (!oldObject) return decision('recorded', 'each field is set from its policy');
  return decision('current', 'each field has the value that its policy last gave');
}

/** Each reason once, however many slots share it. */
function faultsOf(choices: readonly SlotChoice[]): Decision['faults'] {
  const told = new Set<string>();
  return choices.flatMap(({ slot, reason, severity }) => {
    if (!severity || told.has(severity + reason)) return [];
    told.add(severity + reason);
    return { field: slot.origin, line: slot.line, message: reason, severity };
  });
}

function editsFor({ request, object }: StampInput, choices: readonly SlotChoice[]): Edit[] {
  const state: ImageState = { followed: new Map(), kept: new Map() };
  const keptValues = new Map<Slot, string>();
  for (const { slot, followed, kept } of choices) {
    state.followed.set(slot.reference, followed ?? null);
    if (!kept) continue;
    state.kept.set(kept.key, kept.value);
    keptValues.set(slot, kept.value);
  }
  const draft = new Draft(object);
  // First, so that a patch is as it was stored by the time that `fillSlots` compares the two.
  setSlots(draft, keptValues);
  fillSlots(request.kind, draft, (reference) => state.followed.get(reference) ?? undefined, request.oldObject);
  draft.annotate(IMAGES, formatImageState(state));
  return draft.edits();
}
