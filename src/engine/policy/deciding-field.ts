import { childrenOf, withValues } from '../../syntax/json-tree.js';
import { type FieldPath, isObject, type JsonObject, valueAt } from '../../syntax/json.js';

// An expression over a list says only false. The entry and the key to blame are found by trying the object without them.

/** True, false, or undefined for an error. */
export type Passes = (object: JsonObject) => boolean | undefined;

// Each trial may cost as much as the rule itself.
const MAX_TRIALS = 100;

/** The narrowest field at or below `start` that alone makes the object fail. */
export function decidingField(failing: JsonObject, start: FieldPath, passes: Passes): FieldPath {
  let object = failing;
  let field = start;
  let trials = 0;
  for (;;) {
    const value = valueAt(object, ...field);
    trials += childrenOf(value).length;
    if (trials > MAX_TRIALS) return field;

    if (Array.isArray(value)) {
      const list = field;
      const withEntries = (entries: typeof value): JsonObject => withValues(object, [{ path: list, value: entries }]);
      // A list that fails when empty lacks an entry, and none that it has is to blame.
      if (passes(withEntries([])) === false) return field;
      const position = value.findIndex((entry) => passes(withEntries([entry])) === false);
      if (position === -1) return field;
      // The entries after it may fail too, and would hide what a change to this one does.
      object = withEntries(value.slice(0, position + 1));
      field = [...field, position];
    } else {
      const key = isObject(value) ? decidingKey(object, field, Object.keys(value), passes) : undefined;
      if (key === undefined) return field;
      field = [...field, key];
    }
  }
}

/** The one key without which the object passes, or else the one without which it cannot be judged. */
function decidingKey(object: JsonObject, field: FieldPath, keys: string[], passes: Passes): string | undefined {
  const results = keys.map((key) => passes(withValues(object, [{ path: [...field, key], value: undefined }])));
  const wanted = results.includes(true) ? true : undefined;
  const deciding = keys.filter((_, position) => results[position] === wanted);
  return deciding.length === 1 ? deciding[0] : undefined;
}
