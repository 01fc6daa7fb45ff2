import { isDeepStrictEqual } from 'node:util';
import { isObject, type Json, type JsonObject, put, valueAt } from '../syntax/json.js';
import { append } from '../syntax/lists.js';
import { withMovedMarked } from '../syntax/moved-text.js';

// A value is shown only as far as it is the same in its twins, which were made with other data in every Secret.
// Pairing the wrong two items can therefore only hide too much.

export const MASKED = '***';

/** `twins` has what each twin holds in this place. Without any, nothing of the value is known to be public. */
export function maskMoved(value: Json, twins: readonly (Json | undefined)[]): Json {
  const others = twins.filter((twin) => twin !== undefined);
  if (others.length === 0) return MASKED;
  if (others.every((other) => isDeepStrictEqual(other, value))) return value;
  if (typeof value === 'string' && others.every(isText)) return withMovedMarked(value, others, MASKED);
  if (Array.isArray(value) && others.some(Array.isArray)) return maskList(value, others.filter(Array.isArray));
  if (isObject(value) && others.some(isObject)) return maskMap(value, others);
  return MASKED;
}

function isText(value: Json): value is string {
  return typeof value === 'string';
}

function maskMap(map: JsonObject, twins: readonly Json[]): JsonObject {
  const shown: JsonObject = {};
  let hasMovedKeys = false;
  for (const [key, value] of Object.entries(map)) {
    if (value === undefined) continue;
    const others = twins.map((twin) => valueAt(twin, key));
    if (others.some((other) => other !== undefined)) put(shown, key, maskMoved(value, others));
    else hasMovedKeys = true;
  }
  return hasMovedKeys ? { ...shown, [MASKED]: MASKED } : shown;
}

function maskList(list: readonly Json[], twins: readonly Json[][]): Json[] {
  const paired = counterparts(list, twins);
  const shown = list.map((item, at) => maskMoved(item, paired[at] ?? []));
  if (twins.every(({ length }) => length === list.length)) return shown;
  // Then the number of items tells something too.
  return shown.filter((item, at) => item !== MASKED || shown[at - 1] !== MASKED);
}

// From the surest sign that two items stand for each other to the weakest.
const LIKENESSES: readonly ((item: Json) => unknown)[] = [
  (item) => item,
  (item) => ['rule', 'kind', 'namespace', 'name', 'field', 'line'].map((key) => valueAt(item, key)),
  (item) => ['rule', 'kind', 'file'].map((key) => valueAt(item, key)),
];

/** For each item, those of the twins that stand for it. */
export function counterparts<Item extends Json>(list: readonly Item[], twins: readonly (readonly Item[])[]): Item[][] {
  const found = list.map((): Item[] => []);
  for (const twin of twins) {
    const unpaired = new Set(list.keys());
    let free = twin;
    for (const likeness of LIKENESSES) {
      const byLikeness = new Map<string, Item[]>();
      for (const item of free.toReversed()) append(byLikeness, JSON.stringify(likeness(item)), item);
      for (const at of unpaired) {
        const other = byLikeness.get(JSON.stringify(likeness(list[at] as Item)))?.pop();
        if (other === undefined) continue;
        found[at]?.push(other);
        unpaired.delete(at);
      }
      free = inOrder(free, [...byLikeness.values()].flat());
    }
  }
  return found;
}

/** Those of `items` that are `left`, of which equal texts may be several. */
function inOrder<Item>(items: readonly Item[], left: readonly Item[]): Item[] {
  const counts = new Map<Item, number>();
  for (const item of left) counts.set(item, (counts.get(item) ?? 0) + 1);
  return items.filter((item) => {
    const count = counts.get(item) ?? 0;
    counts.set(item, count - 1);
    return count > 0;
  });
}
