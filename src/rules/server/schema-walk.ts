import type { Schema } from '../../model/api.js';
import { holdsPlaceholder, PLACEHOLDER } from '../../model/build.js';
import { describeType } from '../../syntax/json-tree.js';
import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from '../../syntax/json.js';
import { isNumeric } from '../../syntax/large-integers.js';
import { nearest } from '../../syntax/nearest.js';
import { choiceViolations } from './choices.js';
import { schemaOfKey } from './defaults.js';
import { scalarViolation } from './scalar-violation.js';
import type { Violation } from './violation.js';

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
};
const IDENTITY = ['apiVersion', 'kind', 'metadata'];

export interface Walk {
  /** The value is read into a Go type, where an empty string and a null are the same as no value. */
  readonly isBuiltIn: boolean;
  /** A field that the schema lacks is left out, and not refused. */
  readonly dropsUnknown: boolean;
}

/** Every departure of a value, with its defaults filled in, from its schema. A placeholder may stand for anything. */
export function* violationsOf(value: Json, schema: Schema, field: FieldPath, walk: Walk): Iterable<Violation> {
  if (value === null && (schema.nullable || walk.isBuiltIn)) return;
  if (typeof value === 'string' && value.includes(PLACEHOLDER)) return;

  let isRefused = false;
  for (const violation of ownViolationsOf(value, schema, field, walk)) {
    isRefused ||= violation.cause !== 'dropped';
    yield violation;
  }
  // A fault within the value is the likely reason why it fits no form.
  if (isRefused || walk.isBuiltIn || value === null) return;
  yield* choiceViolations(value, schema, field, (form) => violationsOf(value, form, field, walk));
}

function* ownViolationsOf(value: Json, schema: Schema, field: FieldPath, walk: Walk): Iterable<Violation> {
  const types = typesOf(schema);
  if (types.length > 0 && !types.some((type) => hasType(value, type))) yield wrongType(value, types, field);
  else if (Array.isArray(value)) yield* inList(value, schema, field, walk);
  else if (isObject(value)) yield* inMap(value, schema, field, walk);
  else if (value !== null && !(value === '' && walk.isBuiltIn)) {
    const problem = scalarViolation(value, schema);
    if (problem) yield { ...problem, field, value };
  }
}

function typesOf(schema: Schema): string[] {
  if (schema['x-kubernetes-int-or-string']) return ['integer', 'string'];
  if (schema.type) return Object.hasOwn(TYPE_NAMES, schema.type) ? [schema.type] : [];
  return schema.format === 'quantity' ? ['number', 'string'] : [];
}

function hasType(value: Json, type: string): boolean {
  if (type === 'integer') return Number.isInteger(value) || typeof value === 'bigint';
  if (type === 'number') return isNumeric(value);
  if (type === 'array') return Array.isArray(value);
  if (type === 'object') return isObject(value);
  return typeof value === type;
}

function wrongType(value: Json, types: readonly string[], field: FieldPath): Violation {
  const isPlain = isNumeric(value) || typeof value === 'boolean';
  if (isPlain && types.join() === 'string')
    return {
      cause: 'not-string',
      field,
      message: `YAML reads this as ${describeType(value)}, but it must be a string`,
    };

  const wanted = types.map((type) => TYPE_NAMES[type]).join(' or ');
  if (value === null)
    return {
      cause: 'type',
      field,
      message: `is empty, which server-side apply refuses; write ${wanted}, or remove it`,
    };
  const isQuoted = typeof value === 'string' && types.some((type) => hasType(unquoted(value), type));
  return {
    cause: 'type',
    field,
    message: `must be ${wanted}, not ${describe(value)}${isQuoted ? '; remove the quotes' : ''}`,
  };
}

function unquoted(text: string): Json {
  if (text === 'true' || text === 'false') return text === 'true';
  return /^-?\d+(?:\.\d+)?$/.test(text) ? Number(text) : text;
}

function describe(value: Json): string {
  if (typeof value === 'string') return 'a string';
  return typeof value === 'number' && !Number.isInteger(value) ? 'a fraction' : describeType(value);
}

function* inList(list: readonly Json[], schema: Schema, field: FieldPath, walk: Walk): Iterable<Violation> {
  yield* wrongCount(list.length, schema.minItems, schema.maxItems, field);
  const firstPositions = new Map<string, number>();
  for (const [position, item] of list.entries()) {
    if (schema.items) yield* violationsOf(item, schema.items, [...field, position], walk);
    const identity = identityOf(item, schema);
    if (identity === undefined) continue;
    const first = firstPositions.get(identity) ?? position;
    firstPositions.set(identity, first);
    if (first === position) continue;
    const same = schema['x-kubernetes-list-map-keys']?.join(' and ') ?? 'value';
    const message = `has the same ${same} as entry ${first}, which server-side apply refuses; remove one`;
    yield { cause: 'duplicate', field: [...field, position], message };
  }
}

/** What must differ between the entries of a list, if anything must. */
function identityOf(item: Json, schema: Schema): string | undefined {
  const listType = schema['x-kubernetes-list-type'];
  if (listType !== 'map' && listType !== 'set') return undefined;
  const keys = schema['x-kubernetes-list-map-keys'] ?? [];
  const parts = listType === 'set' ? [item] : keys.map((key) => valueAt(item, key));
  if (parts.length === 0 || parts.includes(undefined) || holdsPlaceholder(parts)) return undefined;
  return JSON.stringify(parts);
}

function* inMap(map: JsonObject, schema: Schema, field: FieldPath, outer: Walk): Iterable<Violation> {
  const keys = Object.keys(map);
  const isOpen = schema['x-kubernetes-preserve-unknown-fields'] === true;
  // Server-side apply lets any field pass below an open map, and in a map without fields. It is pruned afterwards.
  const walk = isOpen ? { ...outer, dropsUnknown: true } : outer;
  const names = Object.keys(schema.properties ?? {});
  const absent = names.filter((name) => !Object.hasOwn(map, name));
  const meantNames = new Set<string>();

  for (const key of keys) {
    if (schema['x-kubernetes-embedded-resource'] && IDENTITY.includes(key)) continue;
    const child = schemaOfKey(schema, key);
    if (child) yield* violationsOf(map[key] ?? null, child, [...field, key], walk);
    if (child || isOpen || schema.additionalProperties === true || schema.type !== 'object') continue;
    if (key.includes(PLACEHOLDER)) continue;
    const isDropped = walk.dropsUnknown || names.length === 0;
    if (isDropped && map[key] === null) continue;
    const meant = nearest(key, absent);
    if (meant) meantNames.add(meant);
    const message = meant ? `write "${meant}"` : 'remove it, or check its indentation';
    yield {
      cause: isDropped ? 'dropped' : 'unknown',
      field: [...field, key],
      message,
      isSlip: meant !== undefined,
      meant,
    };
  }

  if (holdsPlaceholder(keys)) return;
  yield* wrongCount(keys.length, schema.minProperties, schema.maxProperties, field);
  for (const name of schema.required ?? []) {
    if (Object.hasOwn(map, name)) continue;
    yield { cause: 'required', field, message: `"${name}" is required`, value: name, isSlip: meantNames.has(name) };
  }
}

function* wrongCount(count: number, least = 0, most = Infinity, field: FieldPath): Iterable<Violation> {
  const entries = (number: number): string => `${number} ${number === 1 ? 'entry' : 'entries'}`;
  if (count < least) yield { cause: 'limit', field, message: `must have at least ${entries(least)}` };
  if (count > most) yield { cause: 'limit', field, message: `must have at most ${entries(most)}` };
}
