import { POLICY_PREFIX } from '../../flux/annotations.js';
import type { Kind } from '../../flux/kinds.js';
import { markedPatchesOf, resolvesMarkers } from '../../flux/marked-patches.js';
import { annotationField } from '../../flux/metadata.js';
import { imageMappingsOf, isUsable, mappedFieldsOf } from '../../flux/path-annotations.js';
import type { Draft } from '../../model/draft.js';
import { type FieldPath, formatField, type JsonObject, stringAt } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { markedScalarsOf, replaceMarkedScalars } from '../../syntax/marked-scalars.js';
import { parsePolicyReference, type PolicyReference } from '../../syntax/markers.js';

/** One value that follows an ImagePolicy: a field that a path selects, or a marked scalar in a patch. */
export interface Slot {
  /** In Flux's marker form. */
  readonly reference: string;
  readonly policy: PolicyReference;
  /** Where the user named the policy. */
  readonly origin: FieldPath;
  readonly field: FieldPath;
  /** Only for a marker. */
  readonly line?: number;
  readonly value: string | undefined;
}

// Always written in double quotes, so it hides a scalar's style as well as its value.
export const MASK = '\0';

export function wantsImages(object: unknown): boolean {
  return resolvesMarkers(object) || imageMappingsOf(object).length > 0;
}

/** Malformed paths and markers are left out: the rules refuse those. */
export function slotsOf(kind: Kind, object: JsonObject): Slot[] {
  return [...(kind === 'HelmRelease' ? pathSlots(object) : []), ...markerSlots(kind, object)];
}

/** Sets every slot for whose reference there is a value. */
export function fillSlots(
  kind: Kind,
  draft: Draft,
  valueOf: (reference: string) => string | undefined,
  stored?: JsonObject,
): void {
  const slots = slotsOf(kind, draft.object);
  const values = new Map<string, string>();
  for (const { reference, field, line } of slots) {
    const value = valueOf(reference);
    if (value !== undefined) values.set(reference, value);
    if (value !== undefined && line === undefined) draft.set(field, value);
  }
  if (slots.every(({ line }) => line === undefined)) return;

  // A tag like 1.10 gains quotes that later tags keep. So that Git's unquoted patch does not read as an edit, the
  // stored text is used where the two differ only in the marked scalars.
  const masks = new Map([...values.keys()].map((reference) => [reference, MASK]));
  const storedTexts = new Map(
    (markedPatchesOf(kind, stored) ?? []).map(({ text }) => [replaceMarkedScalars(text, masks), text]),
  );
  for (const { field, text } of markedPatchesOf(kind, draft.object) ?? []) {
    draft.set(field, replaceMarkedScalars(storedTexts.get(replaceMarkedScalars(text, masks)) ?? text, values));
  }
}

/** Sets single slots, and leaves others with the same reference as they are. */
export function setSlots(draft: Draft, values: ReadonlyMap<Slot, string>): void {
  // Markers that get one value in one patch are set together, since each turn parses the patch.
  const groups = new Map<string, Slot[]>();
  for (const [slot, value] of values) {
    if (slot.line === undefined) draft.set(slot.field, value);
    else append(groups, `${formatField(slot.field)} ${value}`, slot);
  }
  for (const slots of groups.values()) {
    const [first] = slots;
    if (first) setMarkers(draft, first.field, slots, values.get(first) ?? '');
  }
}

function setMarkers(draft: Draft, patchField: FieldPath, slots: readonly Slot[], value: string): void {
  const text = stringAt(draft.object, ...patchField) ?? '';
  const replaced = replaceMarkedScalars(text, new Map(slots.map(({ reference }) => [reference, value]))).split('\n');
  // A marked scalar is on one line, so the two texts have the same lines.
  const chosen = new Set(slots.map(({ line }) => line));
  const lines = text.split('\n').map((line, index) => (chosen.has(index + 1) ? replaced[index] : line));
  draft.set(patchField, lines.join('\n'));
}

function* pathSlots(object: JsonObject): Iterable<Slot> {
  const policies = new Map(
    imageMappingsOf(object)
      .filter(isUsable)
      .map(({ alias, policy }) => [alias, policy]),
  );
  if (policies.size === 0) return;
  for (const { alias, matches } of mappedFieldsOf(object)) {
    const policy = policies.get(alias);
    if (!policy || 'error' in matches) continue;
    const origin = annotationField(POLICY_PREFIX + alias);
    const reference = stringAt(object, ...origin) ?? '';
    for (const { field, value } of matches) {
      if (typeof value === 'object' && value !== null) continue;
      yield { reference, policy, origin, field, value: value?.toString() };
    }
  }
}

function* markerSlots(kind: Kind, object: JsonObject): Iterable<Slot> {
  for (const { field, text } of markedPatchesOf(kind, object) ?? []) {
    for (const marked of markedScalarsOf(text)) {
      const policy = parsePolicyReference(marked.reference);
      if ('problem' in marked || 'error' in policy) continue;
      const { reference, line, value } = marked;
      yield { reference, policy, origin: field, field, line, value };
    }
  }
}
