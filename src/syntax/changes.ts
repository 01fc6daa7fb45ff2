import { type FieldPath, isObject, type Json, valueAt } from './json.js';

export interface Change {
  readonly field: FieldPath;
  /** Undefined for a field that is removed. */
  readonly value: Json | undefined;
}

/** The single values that differ. What the two share is not walked, so this is cheap for a stamped copy. */
export function changesBetween(before: Json | undefined, after: Json | undefined, field: FieldPath = []): Change[] {
  if (before === after) return [];
  if (!Array.isArray(after) && !isObject(after)) return [{ field, value: after }];
  const steps = Array.isArray(after) ? after.keys() : Object.keys({ ...(isObject(before) ? before : {}), ...after });
  return [...steps].flatMap((step) => changesBetween(valueAt(before, step), valueAt(after, step), [...field, step]));
}
