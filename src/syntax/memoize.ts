import { LRUCache } from 'lru-cache';

/** Remembers what `read` made of the texts that it met last, up to so many characters of them in all. */
export function memoize<Result>(
  read: (text: string) => Result,
  { characters = 500_000 } = {},
): (text: string) => Result {
  const cache = new LRUCache<string, { result: Result }>({
    maxSize: characters,
    // An entry takes room even where its text is empty.
    sizeCalculation: (_, text) => text.length + 50,
    memoMethod: (text) => ({ result: read(text) }),
  });
  return (text) => cache.memo(text).result;
}
