// Real lists of references have a few dozen entries, and some rules compare each entry with every other.
export const MAX_ENTRIES = 250;

/** A list's entries, as far as rules look. */
export function limited<Entry>(list: readonly Entry[]): readonly Entry[] {
  return list.slice(0, MAX_ENTRIES);
}
