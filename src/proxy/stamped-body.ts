import type { Change } from '../syntax/changes.js';
import { formatPointer, isObject, type Json, type JsonObject, objectAt, put, valueAt } from '../syntax/json.js';

// Each function puts the stamps into one form of request body. All values are in the form that verbatim.ts reads.

/** Sets a field of a whole object, making maps on the way. False when the object does not have the list to set it in. */
export function setField(object: Json, { field, value }: Change): boolean {
  const lastIndex = field.findLastIndex((step) => typeof step === 'number');
  if (valueAt(object, ...field.slice(0, lastIndex + 1)) === undefined) return false;
  if (value === undefined && valueAt(object, ...field) === undefined) return false;

  let parent = object;
  for (const step of field.slice(0, -1)) parent = valueAt(parent, step) ?? put(parent, step, {});
  put(parent, field.at(-1) ?? '', value);
  return true;
}

/** `stamped` is the result that the patch is to have, and `old` what it applies to. */
export function addToMergePatch(patch: JsonObject, { field }: Change, stamped: Json, old: Json | undefined): void {
  // A merge patch replaces a list whole.
  const firstIndex = field.findIndex((step) => typeof step === 'number');
  const path = firstIndex < 0 ? field : field.slice(0, firstIndex);
  let parent: Json = patch;
  for (const [depth, step] of path.slice(0, -1).entries()) {
    const child: Json | undefined = valueAt(parent, step);
    // Where the patch deletes the whole map, it must go on deleting each of its keys.
    const deleted = child === null ? Object.keys(objectAt(old, ...path.slice(0, depth + 1)) ?? {}) : [];
    parent = isObject(child) ? child : put(parent, step, Object.fromEntries(deleted.map((key) => [key, null])));
  }
  put(parent, path.at(-1) ?? '', valueAt(stamped, ...path) ?? null);
}

/**
 * Operations to append to a JSON patch. Each sets the map or list around a change: the dry run's result also has
 * defaults and other webhooks' work, so a finer operation could name something that is not there yet.
 */
export function jsonPatchFor(changes: readonly Change[], stamped: Json): Json[] {
  const parents = new Map(changes.map(({ field }) => [formatPointer(field.slice(0, -1)), field.slice(0, -1)]));
  return [...parents].map(([path, field]) => ({
    op: typeof field.at(-1) === 'number' ? 'replace' : 'add',
    path,
    value: valueAt(stamped, ...field),
  }));
}
