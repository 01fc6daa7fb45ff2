import type { ReviewRequest } from '../../model/request.js';
import { append } from '../../syntax/lists.js';
import { Places } from './image-places.js';
import type { Slot } from './image-slots.js';
import { type ImageState, keptKey } from './image-state.js';

export interface KeptImage {
  /** Under which it is recorded. */
  readonly key: string;
  readonly value: string;
}

/** The slots of an object before and after a write, and the state before it. */
export interface SlotHistory {
  readonly slots: readonly Slot[];
  readonly oldSlots: readonly Slot[];
  readonly state: ImageState;
}

/**
 * When the author names another policy for a field, the field keeps its value until that policy gives one, since
 * Git's may be months old. `waiting` are the slots whose policy has given none. Where there is doubt that a slot is
 * the same field for the same image, it keeps nothing: the manifest's value is at least the author's own.
 */
export function keptImages(
  { kind, object, oldObject }: ReviewRequest,
  { slots, oldSlots, state }: SlotHistory,
  waiting: ReadonlySet<Slot>,
): Map<Slot, KeptImage> {
  const kept = new Map<Slot, KeptImage>();
  if (waiting.size === 0 || state.followed.size === 0) return kept;

  const before = byPlace(new Places(kind, oldObject ?? object), oldObject ? oldSlots : slots);
  const valueOf = lastValues(state, oldSlots);
  for (const [place, here] of byPlace(new Places(kind, object), slots)) {
    for (const [slot, earlier] of pairUp(here, before.get(place) ?? [])) {
      const value = valueOf(earlier, place);
      if (value === undefined || !waiting.has(slot) || slot.policy.part !== earlier.policy.part) continue;
      kept.set(slot, { key: keptKey(slot.reference, place), value });
    }
  }

  // The tag and the digest go with the name, so one slot that names another image decides for its whole policy.
  const replaced = new Set<string>();
  for (const [slot, { value }] of kept) if (namesAnotherImage(slot, value)) replaced.add(policyOf(slot));
  return new Map([...kept].filter(([slot]) => !replaced.has(policyOf(slot))));
}

function byPlace(places: Places, slots: readonly Slot[]): Map<string, Slot[]> {
  const groups = new Map<string, Slot[]>();
  for (const slot of slots) {
    const place = places.of(slot);
    if (place !== undefined) append(groups, place, slot);
  }
  return groups;
}

/** Each slot with its earlier self. Entries that look alike share a place, and only their policies tell them apart. */
function pairUp(slots: readonly Slot[], oldSlots: readonly Slot[]): Map<Slot, Slot> {
  const oldByReference = new Map(oldSlots.map((slot) => [slot.reference, slot]));
  const references = new Set(slots.map(({ reference }) => reference));
  const gone = oldSlots.filter(({ reference }) => !references.has(reference));
  const come = slots.filter(({ reference }) => !oldByReference.has(reference));
  const oneWasReplaced = gone.length === come.length && gone.every((slot) => slot.reference === gone[0]?.reference);

  const pairs = new Map<Slot, Slot>();
  for (const slot of slots) {
    const earlier = oldByReference.get(slot.reference) ?? (oneWasReplaced ? gone[0] : undefined);
    if (earlier) pairs.set(slot, earlier);
  }
  return pairs;
}

/** What fluxgate had set an old slot to; undefined where the slot had the manifest's value. */
function lastValues(state: ImageState, oldSlots: readonly Slot[]): (slot: Slot, place: string) => string | undefined {
  const named = new Set(oldSlots.map(({ reference }) => reference));
  const unclaimed = new Set([...state.followed].flatMap(([reference, value]) => (named.has(reference) ? [] : value)));
  return ({ reference, value }, place) => {
    if (state.followed.has(reference))
      return state.followed.get(reference) ?? state.kept.get(keptKey(reference, place));
    // The policy was named in an outage, so the state still has the value under the one before.
    return value !== undefined && unclaimed.has(value) ? value : undefined;
  };
}

function namesAnotherImage({ policy, value = '' }: Slot, keptValue: string): boolean {
  // A single word in place of a whole image is a placeholder.
  const holdsName = policy.part === 'name' ? value !== '' : policy.part === undefined && /[/:@]/.test(value);
  return holdsName && shortName(value) !== shortName(keptValue);
}

/** `app` for `host:5000/team/app:1`, so that an image which moves to another registry stays the same. */
function shortName(image: string): string | undefined {
  return image.split('/').at(-1)?.split(/[:@]/)[0];
}

function policyOf({ policy }: Slot): string {
  return `${policy.namespace}/${policy.name}`;
}
