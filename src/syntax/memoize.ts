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

/** Runs `make` when its result is first asked for. */
export function once<Result>(make: () => Result): () => Result {
  let made: { result: Result } | undefined;
  return () => (made ??= { result: make() }).result;
}

/** Remembers what `read` made of an object for as long as that object lives. */
export function oncePer<Key extends object, Result>(read: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, read(key));
    return results.get(key) as Result;
  };
}

/** The same for an object and a key, such as an artifact and a path in it. `make` runs once for the two. */
export function oncePerKey<Result>(): (owner: object, key: unknown, make: () => Result) => Result {
  const resultsOf = oncePer<object, Map<unknown, Result>>(() => new Map());
  return (owner, key, make) => {
    const results = resultsOf(owner);
    if (!results.has(key)) results.set(key, make());
    return results.get(key) as Result;
  };
}
