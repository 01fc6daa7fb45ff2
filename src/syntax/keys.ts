import { type FieldPath, formatField, type JsonObject } from './json.js';

// Listing half a million keys takes a fifth of a second, too long to repeat for every rule.
const WIDE = 10_000;
const wideMaps = new WeakMap<JsonObject, readonly string[]>();

export function keysOf(map: JsonObject | undefined): readonly string[] {
  if (!map) return [];
  const keys = wideMaps.get(map) ?? Object.keys(map);
  if (keys.length > WIDE) wideMaps.set(map, keys);
  return keys;
}

/** A copy with only the keys that `isWanted` takes. */
export function filterKeys(map: JsonObject | undefined, isWanted: (key: string) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => isWanted(key)));
}

/** For a message about a field whose keys the user chose, and which may be of any length. */
export function abridgeField(field: FieldPath): string {
  const abridge = (key: string): string => (key.length > 60 ? `${key.slice(0, 57)}...` : key);
  return formatField(field.map((step) => (typeof step === 'string' ? abridge(step) : step)));
}
