import type { Schema } from '../../model/api.js';
import { Converted } from '../../syntax/cel/values.js';
import { isObject, type Json } from '../../syntax/json.js';
import { isNumeric } from '../../syntax/large-integers.js';
import { schemaOfKey } from './defaults.js';

const RESERVED = new Set(
  (
    'as break const continue else false for function if import in let loop namespace null package return true var ' +
    'void while'
  ).split(' '),
);
const ESCAPES: Readonly<Record<string, string>> = { __: 'underscores', '.': 'dot', '-': 'dash', '/': 'slash' };

/** The value as a definition's rules see it: typed by its schema, and with field names that CEL can spell. */
export function celValueOf(value: Json, schema: Schema): unknown {
  if (isNumeric(value) && schema.type === 'number') return new Converted('double', Number(value));
  if (typeof value === 'string' && schema.format === 'duration') return new Converted('duration', value);
  if (typeof value === 'string' && schema.format === 'date-time') return new Converted('timestamp', value);
  if (Array.isArray(value)) return value.map((item) => celValueOf(item, schema.items ?? {}));
  if (!isObject(value)) return value;

  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child = null]) => {
      const converted = celValueOf(child, schemaOfKey(schema, key) ?? {});
      if (!schema.properties) return [[key, converted]];
      // To `has()`, a field that is null is not there.
      return child === null ? [] : spellingsOf(key).map((name) => [name, converted]);
    }),
  );
}

function spellingsOf(key: string): string[] {
  if (RESERVED.has(key)) return [key, `__${key}__`];
  return [key.replace(/__|[./-]/g, (special) => `__${ESCAPES[special]}__`)];
}
