import { type FieldPath, isObject, type Json, type JsonObject, put, valueAt } from './json.js';

export interface JsonNode {
  readonly path: FieldPath;
  readonly value: Json;
}

/** The keys of a map or the positions of a list, with their values. */
export function childrenOf(value: Json | undefined): (readonly [string | number, Json])[] {
  if (Array.isArray(value)) return [...value.entries()];
  if (!isObject(value)) return [];
  return Object.entries(value).filter((entry): entry is [string, Json] => entry[1] !== undefined);
}

/** Every value below the root, parents first. */
export function* nodesOf(root: Json | undefined, above: FieldPath = []): Iterable<JsonNode> {
  for (const [step, value] of childrenOf(root)) {
    const path = [...above, step];
    yield { path, value };
    yield* nodesOf(value, path);
  }
}

/** Maps are merged and all else is replaced, as Helm and Flux merge values. What only one has is shared, not copied. */
export function mergeMaps(base: JsonObject, added: JsonObject): JsonObject {
  const merged = { ...base };
  for (const [key, value] of Object.entries(added)) {
    const old = valueAt(merged, key);
    put(merged, key, isObject(old) && isObject(value) ? mergeMaps(old, value) : value);
  }
  return merged;
}

/** A copy with other values at paths that exist. Undefined removes a key. */
export function withValues(
  root: JsonObject,
  changes: Iterable<{ path: FieldPath; value: Json | undefined }>,
): JsonObject {
  const copy = structuredClone(root);
  for (const { path, value } of changes) {
    const parent = valueAt(copy, ...path.slice(0, -1));
    if (typeof parent === 'object' && parent !== null) put(parent, path.at(-1) ?? '', value);
  }
  return copy;
}

export function startsWithPath(path: FieldPath, start: FieldPath): boolean {
  return start.every((step, depth) => step === path[depth]);
}

/** With its article, for a message. */
export function describeType(value: Json | undefined): string {
  if (value === undefined || value === null) return 'empty';
  if (Array.isArray(value)) return 'a list';
  if (isObject(value)) return 'a map';
  if (typeof value === 'bigint') return 'a number';
  return typeof value === 'string' ? 'a text' : `a ${typeof value}`;
}
