import { isDeepStrictEqual } from 'node:util';
import { type FieldPath, isObject, type Json, valueAt } from './json.js';
import { append } from './lists.js';

/** The fields below `root` that hold the default of an OpenAPI schema, grouped by that default. */
export function fieldsAtDefault(value: Json | undefined, schema: Json | undefined, root: FieldPath): FieldPath[][] {
  const groups = new Map<Json, FieldPath[]>();
  const visit = (field: FieldPath, current: Json | undefined, node: Json | undefined): void => {
    if (current === undefined || !isObject(node)) return;
    if (isDeepStrictEqual(current, node.default)) append(groups, node, field);
    if (Array.isArray(current)) current.forEach((item, position) => visit([...field, position], item, node.items));
    if (!isObject(current)) return;
    for (const [key, child] of Object.entries(current)) visit([...field, key], child, valueAt(node, 'properties', key));
  };
  visit(root, value, schema);
  return [...groups.values()];
}
