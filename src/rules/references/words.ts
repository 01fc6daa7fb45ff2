// Whether two names seem to be about one thing.

/** Each names many things, and no one application. */
export const COLLECTIONS = 'apps applications fleet infra infrastructure platform repositories sources tenants';

const GENERIC = new Set(
  [
    COLLECTIONS,
    'app base cluster clusters common config configs controller controllers core flux shared',
    'data default main operator secret secrets server service services system',
    'dev development prod production staging test',
  ].flatMap(wordsOf),
);

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/** Those that tell one application from another. */
export function tellingWordsOf(text: string): string[] {
  return wordsOf(text).filter((word) => !GENERIC.has(word) && !/^\d+$/.test(word));
}

export function sharesWord(one: string, other: string): boolean {
  return wordsOf(one).some((word) => wordsOf(other).includes(word));
}

export function hasWords(name: string, words: string): boolean {
  return `-${name}-`.replaceAll('.', '-').includes(`-${words.replaceAll('.', '-')}-`);
}

/** It has all of the maker's name in it, or a telling word of that. */
export function isNamedAfter(name: string, maker: string): boolean {
  return hasWords(name, maker) || tellingWordsOf(maker).some((word) => wordsOf(name).includes(word));
}
