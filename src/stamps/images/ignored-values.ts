import { isDeepStrictEqual } from 'node:util';
import { IMAGES, IMAGES_SEEN, PATH_PREFIX, POLICY_PREFIX } from '../../flux/annotations.js';
import { annotationOf } from '../../flux/metadata.js';
import { annotate, type Decision, decision } from '../../model/decision.js';
import { isOwnWrite } from '../../model/request.js';
import { asStored, type Stamp, type StampInput } from '../../model/stamp.js';
import { shortHash } from '../../syntax/digest.js';
import { formatField } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { type Slot, slotsOf, wantsImages } from './image-slots.js';
import { imageStateOf, pausesImages } from './image-state.js';
import { formatSeenValues, isRecordOfThisWrite, type SeenValues, seenValuesOf } from './seen-values.js';

// With only the latest, Git's next apply after a `kubectl edit` would look like a commit.
const EARLIER_VALUES = 3;
// An object made of automated fields gets this many warnings.
const MAX_TOLD = 20;

/**
 * Tells an author that a new value in an automated field does nothing. Every re-apply brings a value that is ignored,
 * so the manifests' values are remembered, and only one that was not seen before is news.
 */
export const ignoredValues: Stamp = {
  id: 'image-value-ignored',
  kinds: ['HelmRelease', 'Kustomization'],
  switches: ['images'],
  restore: ({ request }) => asStored(request, IMAGES_SEEN),
  decide(input) {
    const { request, cluster } = input;
    if (!wantsImages(request.object) || annotationOf(input.object, IMAGES) === undefined) {
      return decision('unused', 'no field follows an ImagePolicy', [annotate(IMAGES_SEEN, undefined)]);
    }
    if (!cluster || isOwnWrite(request)) return decision('kept', 'this write brings no manifest to compare');

    const slots = slotsOf(request.kind, request.object);
    const before = seenValuesOf(request.oldObject);
    const seen = valuesSeenWith(input, slots);
    if (isDeepStrictEqual(seen, before)) return decision('current', "the manifest's values were seen before");

    const isRestored = !request.oldObject && isDeepStrictEqual(seen, seenValuesOf(request.object));
    const record = isRestored ? annotationOf(request.object, IMAGES_SEEN) : formatSeenValues(seen, request.oldObject);
    const edits = [annotate(IMAGES_SEEN, record)];
    const recorded = decision('recorded', "the manifest's values are remembered", edits);
    const ignored = slots.filter((slot) => isIgnored(input, slot, before, seen));
    return ignored.length > 0 ? { ...recorded, ...tell(ignored.slice(0, MAX_TOLD)) } : recorded;
  },
};

function valuesSeenWith(input: StampInput, slots: readonly Slot[]): SeenValues {
  const { object, oldObject } = input.request;
  // A new object with a record comes from a backup.
  const known = seenValuesOf(!oldObject || isRecordOfThisWrite(object, oldObject) ? object : oldObject);
  const byReference = new Map<string, Slot[]>();
  for (const slot of slots) append(byReference, slot.reference, slot);
  // A field that names another policy brings its past along.
  const inherited = [...known].flatMap(([reference, hashes]) => (byReference.has(reference) ? [] : hashes));

  const seen: SeenValues = new Map();
  for (const [reference, group] of byReference) {
    const written = manifestValues(input, reference, group).map((value) => shortHash(value));
    const earlier = known.get(reference) ?? (mayBegin(input, reference, written) ? inherited : undefined);
    if (!earlier) continue;
    const isNews = written.some((hash) => !earlier.includes(hash));
    const latest = [...new Set([...written, ...earlier])].slice(0, group.length + EARLIER_VALUES);
    seen.set(reference, isNews ? latest : earlier);
  }
  return seen;
}

/** Without those that fluxgate set: a patch to another field carries them, and says nothing about the manifest. */
function manifestValues({ request }: StampInput, reference: string, slots: readonly Slot[]): string[] {
  const own = new Set<string | null | undefined>();
  for (const { followed, kept } of [request.oldObject, request.object].map(imageStateOf)) {
    own.add(followed.get(reference));
    for (const value of kept.values()) own.add(value);
  }
  return slots.flatMap(({ value }) => (value === undefined || own.has(value) ? [] : value));
}

/** A record begins only in a write that changes the object anyway, so that a re-apply stores nothing. */
function mayBegin({ request, object }: StampInput, reference: string, written: readonly string[]): boolean {
  const { oldObject } = request;
  if (!imageStateOf(oldObject ?? request.object).followed.has(reference)) return true;
  if (written.length === 0) return false;
  return pausesImages(object) !== pausesImages(oldObject) || !isDeepStrictEqual(object.spec, oldObject?.spec);
}

function isIgnored({ request, object }: StampInput, slot: Slot, before: SeenValues, seen: SeenValues): boolean {
  const earlier = before.get(slot.reference);
  const live = imageStateOf(object).followed.get(slot.reference);
  if (!earlier || typeof live !== 'string') return false;
  const news = (seen.get(slot.reference) ?? []).filter((hash) => !earlier.includes(hash));
  // On a second call, the field already has the policy's value again.
  const isSecondCall = isRecordOfThisWrite(request.object, request.oldObject);
  const written = slot.value === undefined || isSecondCall ? news : [shortHash(slot.value)];
  return written.some((hash) => news.includes(hash) && hash !== shortHash(live));
}

// The value is not quoted, since it comes from `values`.
function tell(slots: readonly Slot[]): Pick<Decision, 'faults' | 'event' | 'details'> {
  const faults = slots.map((slot) => {
    const { field, line, policy } = slot;
    const follows = `the field follows ImagePolicy ${policy.namespace}/${policy.name}`;
    const message = `the manifest's new value is ignored, because ${follows}; to take over, ${howToTakeOver(slot)}`;
    return { field, line, message, severity: 'warn' as const };
  });
  const details = faults.map(
    ({ field, line, message }) => `${formatField(field)}${line === undefined ? '' : `, line ${line}`}: ${message}`,
  );
  return { faults, event: 'ImageValueIgnored', details };
}

function howToTakeOver({ line, origin }: Slot): string {
  if (line !== undefined) return 'remove its $imagepolicy marker';
  const alias = String(origin.at(-1)).slice(POLICY_PREFIX.length);
  return `remove the annotations ${PATH_PREFIX}${alias} and ${POLICY_PREFIX}${alias}`;
}
