import { type FieldPath, listAt } from '../syntax/json.js';

// Real lists of references have a few dozen entries, and some rules compare each entry with every other.
export const MAX_ENTRIES = 250;

/** The fields of a list's entries, as far as rules look. */
export function entryFields(object: unknown, ...list: FieldPath): FieldPath[] {
  return listAt(object, ...list)
    .slice(0, MAX_ENTRIES)
    .map((_, index) => [...list, index]);
}
