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

/** Remembers what `read` made of an object for as long as that object lives. */
export function oncePer<Key extends object, Result>(read: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, read(key));
    return results.get(key) as Result;
  };
}
