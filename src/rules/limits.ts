import type { Subject } from '../model/subject.js';
import type { FieldPath } from '../syntax/json.js';

// Real lists of references have a few dozen entries, and some rules compare each entry with every other.
const MAX_ENTRIES = 250;

/** The entries of the list at `field`, as far as rules look. */
export function limited<Entry>({ bounds }: Pick<Subject, 'bounds'>, list: Iterable<Entry>, field: FieldPath): Entry[] {
  return bounds.first(list, MAX_ENTRIES, field, 'entries');
}
