import type { Schema } from '../../model/api.js';
import { isObject, type Json, type JsonObject, put } from '../../syntax/json.js';

/** The schema of a map's key; undefined where it has none. */
export function schemaOfKey({ properties = {}, additionalProperties }: Schema, key: string): Schema | undefined {
  if (Object.hasOwn(properties, key)) return properties[key];
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

/**
 * A copy as the API server validates it, with a default for what is absent or null. Go reads any other null of a
 * built-in kind as absent. In a custom resource it stays, since server-side apply, unlike a create, prunes none.
 */
export function withDefaults(written: Json, schema: Schema, dialect: { readonly isBuiltIn: boolean }): Json {
  const { items, properties = {} } = schema;
  const value = written === null && !schema.nullable ? (schema.default ?? null) : written;
  if (Array.isArray(value) && items) return value.map((item) => withDefaults(item, items, dialect));
  if (!isObject(value)) return value;

  const filled: JsonObject = {};
  for (const [key, child = null] of Object.entries(value)) {
    const field = schemaOfKey(schema, key);
    if (field && child === null && dialect.isBuiltIn) continue;
    put(filled, key, field ? withDefaults(child, field, dialect) : child);
  }
  for (const [key, field] of Object.entries(properties)) {
    if (field.default === undefined || Object.hasOwn(filled, key)) continue;
    put(filled, key, withDefaults(field.default, field, dialect));
  }
  return filled;
}
