import { IMAGE_FALLBACK, PAUSE_IMAGES } from '../../flux/annotations.js';
import { latestImage } from '../../flux/image-policy.js';
import { annotationOf, isSuspended } from '../../flux/metadata.js';
import type { Severity } from '../../model/finding.js';
import { isOwnWrite, isResuming } from '../../model/request.js';
import type { StampInput } from '../../model/stamp.js';
import type { JsonObject } from '../../syntax/json.js';
import { type Slot, slotsOf, wantsImages } from './image-slots.js';
import { type ImageState, pausesImages, stateBefore } from './image-state.js';
import { type KeptImage, keptImages, type SlotHistory } from './kept-images.js';

// Each is a live read inside one review.
const MAX_POLICIES = 200;

export const PAUSED = `its images are paused; remove ${PAUSE_IMAGES} to follow the policies again`;

/** What one slot gets, and why. With neither value, the manifest's stays. */
export interface SlotChoice {
  readonly slot: Slot;
  /** From the policy that the slot names, on this write or an earlier one. */
  readonly followed?: string;
  /** From a policy that the slot named before. */
  readonly kept?: KeptImage;
  readonly reason: string;
  /** Set when the writer is to be told the reason. */
  readonly severity?: Severity;
}

type Inputs = Pick<StampInput, 'request' | 'policy' | 'cluster'>;

/** What came of asking for one policy reference. */
type Lookup =
  | { readonly outcome: 'found'; readonly reason: string; readonly value: string }
  | { readonly outcome: 'unread' | 'unresolved'; readonly reason: string }
  | { readonly outcome: 'refused'; readonly reason: string; readonly severity: Severity };

/** Reads the policies that are due, and changes nothing. */
export async function chooseImages(inputs: Inputs, slots: readonly Slot[]): Promise<SlotChoice[]> {
  const { kind, oldObject } = inputs.request;
  const state = stateBefore(inputs.request, slots);
  const oldSlots = oldObject && wantsImages(oldObject) ? slotsOf(kind, oldObject) : [];
  const history = { slots, oldSlots, state };

  const lookups = await lookUpAll(inputs, history);
  const followedBy = ({ reference }: Slot, lookup: Lookup): string | undefined =>
    lookup.outcome === 'found' ? lookup.value : (state.followed.get(reference) ?? undefined);
  const waiting = lookups.filter(({ slot, lookup }) => followedBy(slot, lookup) === undefined);
  const kept = keptImages(inputs.request, history, new Set(waiting.map(({ slot }) => slot)));

  return lookups.map(({ slot, lookup }) => {
    const choice = { slot, followed: followedBy(slot, lookup), kept: kept.get(slot), reason: lookup.reason };
    if (lookup.outcome === 'refused') return { ...choice, severity: lookup.severity };
    if (lookup.outcome === 'unresolved') return judgeUnresolved(inputs, state, choice);
    return choice;
  });
}

function lookUpAll(inputs: Inputs, history: SlotHistory): Promise<{ slot: Slot; lookup: Lookup }[]> {
  const { cluster } = inputs;
  const overLimit = tooMany(history);
  // One read a policy, so that its tag and its digest are of one image.
  const reads = new Map<string, Promise<JsonObject | undefined>>();

  async function lookUp(slot: Slot): Promise<Lookup> {
    if (!cluster) return { outcome: 'unread', reason: 'there is no cluster to read policies from' };
    const withoutReading = overLimit ?? forbidden(inputs, history, slot) ?? notDue(inputs, history, slot);
    if (withoutReading) return withoutReading;

    const { namespace, name, part } = slot.policy;
    const policy = describePolicy(slot);
    if (!reads.has(policy)) reads.set(policy, cluster.get('ImagePolicy', namespace, name));
    try {
      const live = await reads.get(policy);
      if (!live) return { outcome: 'unresolved', reason: `${policy} does not exist` };
      const value = latestImage(live, part);
      if (value === undefined) return { outcome: 'unresolved', reason: `${policy} has no ${part ?? 'image'}` };
      return { outcome: 'found', reason: `${policy} gives ${value}`, value };
    } catch (error) {
      return { outcome: 'unresolved', reason: `${policy} cannot be read (${(error as Error).message})` };
    }
  }

  const byReference = new Map<string, Promise<Lookup>>();
  return Promise.all(
    history.slots.map(async (slot) => {
      const lookup = byReference.get(slot.reference) ?? lookUp(slot);
      byReference.set(slot.reference, lookup);
      return { slot, lookup: await lookup };
    }),
  );
}

function tooMany({ slots, oldSlots }: SlotHistory): Lookup | undefined {
  const count = (list: readonly Slot[]): number => new Set(list.map(({ reference }) => reference)).size;
  if (count(slots) <= MAX_POLICIES) return undefined;
  const reason = `an object may follow at most ${MAX_POLICIES} image policies, so none is read; split it`;
  return { outcome: 'refused', reason, severity: count(slots) > count(oldSlots) ? 'deny' : 'warn' };
}

function forbidden({ request, policy }: Inputs, { oldSlots }: SlotHistory, slot: Slot): Lookup | undefined {
  const refuse = (reason: string): Lookup => {
    const isNew = !oldSlots.some(({ reference }) => reference === slot.reference);
    return { outcome: 'refused', reason, severity: isNew ? 'deny' : 'warn' };
  };
  const name = describePolicy(slot);
  if (!policy.stamps.images) return refuse(`the operator has switched image policies off, so ${name} is not followed`);
  const allowed = [...new Set([request.namespace, ...policy.imagePolicyNamespaces])];
  if (allowed.includes(slot.policy.namespace)) return undefined;
  return refuse(`${name} is in a namespace that the operator does not allow; use one in ${allowed.join(' or ')}`);
}

/** A re-apply must get the same answer every time, so a policy is read only when it is new or on fluxgate's cue. */
function notDue({ request }: Inputs, { state, oldSlots }: SlotHistory, slot: Slot): Lookup | undefined {
  if (pausesImages(request.object)) return paused(state, slot);
  if (!request.oldObject) return undefined;
  if (isSuspended(request.object)) return { outcome: 'unread', reason: 'the object is suspended' };
  if (isOwnWrite(request) || isResuming(request) || pausesImages(request.oldObject)) return undefined;
  const last = state.followed.get(slot.reference);
  if (last === undefined) return undefined;
  if (last === null) return { outcome: 'unresolved', reason: `${describePolicy(slot)} has given no image yet` };
  // A write that fluxgate did not see has replaced that value, and a return to it could roll the image back.
  const isReplaced = ({ reference, value = last }: Slot): boolean => reference === slot.reference && value !== last;
  if (oldSlots.some(isReplaced)) return undefined;
  return { outcome: 'unread', reason: 'the value last set is held until the policy moves' };
}

function paused(state: ImageState, slot: Slot): Lookup {
  if (typeof state.followed.get(slot.reference) === 'string') return { outcome: 'unread', reason: PAUSED };
  return { outcome: 'refused', reason: `${describePolicy(slot)} is not read, because ${PAUSED}`, severity: 'warn' };
}

function judgeUnresolved({ request }: Inputs, state: ImageState, choice: SlotChoice): SlotChoice {
  const { slot, followed, kept, reason } = choice;
  const warn = (outcome: string): SlotChoice => ({ ...choice, severity: 'warn', reason: `${reason}; ${outcome}` });
  if (followed !== undefined || kept) return warn('the value last set is kept');

  const isRestored = state.followed.has(slot.reference);
  const fallsBackToGit = annotationOf(request.object, IMAGE_FALLBACK) === 'git';
  if (request.oldObject || isRestored || fallsBackToGit) return warn("the manifest's value is used");

  const wayOut = `apply the policies in an earlier Kustomization, or set ${IMAGE_FALLBACK}: git`;
  return { ...choice, severity: 'deny', reason: `${reason}, and the manifest's value may be old; ${wayOut}` };
}

function describePolicy({ policy }: Slot): string {
  return `ImagePolicy ${policy.namespace}/${policy.name}`;
}
