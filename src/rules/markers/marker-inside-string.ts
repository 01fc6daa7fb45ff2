import { RESOLVE_MARKERS } from '../../flux/annotations.js';
import { resolvesMarkers } from '../../flux/marked-patches.js';
import { patchTextsOf } from '../../flux/patches.js';
import { contentOf } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { ObjectRule } from '../../model/rule.js';
import type { FieldPath, Json } from '../../syntax/json.js';
import { findMarkers, MARKER_KEY } from '../../syntax/markers.js';
import { PATCHED_KINDS } from '../patches/entries.js';

const DEAD = 'image automation never sees a marker inside a string';
const IN_PATCH = `${DEAD}; add the annotation ${RESOLVE_MARKERS}: "true"`;
const IN_VALUES = `${DEAD}; move the value to a field of its own, and mark it there`;
// Far deeper than any chart's values, and well within the stack.
const MAX_DEPTH = 200;
const MAX_STRINGS = 100;

export const markerInsideString: ObjectRule = {
  id: 'marker-inside-string',
  summary: 'Image automation does not see a marker inside a string',
  severity: 'warn',
  kinds: PATCHED_KINDS,
  *check({ kind, object, bounds }) {
    if (!resolvesMarkers(object)) {
      for (const { field, text } of patchTextsOf(kind, object)) {
        for (const { line, column } of findMarkers(text)) yield { field, line, column, message: IN_PATCH };
      }
    }
    // One more than the cap shows that it is reached.
    const marked = markedStrings(contentOf(asRelease(object).spec, 'values'), bounds.capOf(MAX_STRINGS) + 1);
    for (const { field, text } of bounds.first(marked, MAX_STRINGS, ['spec', 'values'], 'strings with a marker')) {
      for (const { line, column } of findMarkers(text)) yield { field, line, column, message: IN_VALUES };
    }
  },
};

function markedStrings(values: Json | undefined, most: number): { field: FieldPath; text: string }[] {
  const found: { field: FieldPath; text: string }[] = [];
  const path: (string | number)[] = ['spec'];

  function visit(step: string | number, value: Json | undefined): void {
    if (typeof value === 'string') {
      if (value.includes(MARKER_KEY) && found.length < most) found.push({ field: [...path, step], text: value });
    } else if (typeof value === 'object' && value !== null && path.length < MAX_DEPTH) {
      path.push(step);
      if (Array.isArray(value)) value.forEach((item, index) => visit(index, item));
      else for (const key in value) visit(key, value[key]);
      path.pop();
    }
  }

  visit('values', values);
  return found;
}
