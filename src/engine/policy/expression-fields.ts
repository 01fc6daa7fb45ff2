import type { Expression, Input } from '../../syntax/cel/expression.js';
import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from '../../syntax/json.js';
import { authoredPartOf } from './authored.js';
import { overlaps } from './expression-variables.js';

// An expression says only true or false. The fields of `object` that it names say where its fault is, and tell one
// fault from another.

export interface ReadField {
  readonly field: readonly string[];
  /** For `has()`, true or undefined. */
  readonly value: Json | undefined;
  readonly presenceOnly: boolean;
}

export function fieldsReadBy({ inputs }: Expression, object: JsonObject): ReadField[] {
  return inputs.filter(({ path }) => path[0] === 'object').map((input) => readField(input, object));
}

function readField({ path, presenceOnly }: Input, object: JsonObject): ReadField {
  const field = path.slice(1);
  const parent = valueAt(object, ...field.slice(0, -1));
  // `'x' in list` depends on the items.
  if (presenceOnly && Array.isArray(parent)) return { field: field.slice(0, -1), value: parent, presenceOnly: false };
  const value = valueAt(object, ...field);
  return { field, value: presenceOnly && value !== undefined ? true : value, presenceOnly };
}

/** The narrowest field that holds all that the expression is about, or else `whole`. */
export function placeOf(read: readonly ReadField[], whole: FieldPath): FieldPath {
  const isStepToAnother = ({ field }: ReadField): boolean =>
    read.some((other) => other.field.length > field.length && overlaps(field, other.field));
  const ends = read.filter((one) => !one.presenceOnly || !isStepToAnother(one));
  // Kinds and labels mostly choose the objects that a rule is for.
  const inSpec = preferring(ends, ({ field }) => field[0] === 'spec');
  const fields = preferring(inSpec, ({ value }) => value !== undefined).map(({ field }) => field);

  const [first = []] = fields;
  const parting = first.findIndex((step, index) => fields.some((field) => field[index] !== step));
  const shared = parting < 0 ? first : first.slice(0, parting);
  return shared.length > 0 ? shared : whole;
}

function preferring(read: readonly ReadField[], test: (one: ReadField) => boolean): readonly ReadField[] {
  return read.some(test) ? read.filter(test) : read;
}

/** The same for two objects when an author's edit has left these fields as they were. */
export function evidenceOf(read: readonly ReadField[], object: JsonObject): string {
  const authored = authoredPartOf(object);
  const values = read.map(({ field, value }) => (isObject(value) ? (valueAt(authored, ...field) ?? value) : value));
  return values.map(canonical).join();
}

/** Lists are sorted too: a fault that moved is not new. */
function canonical(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonical).sort().join()}]`;
  if (!isObject(value)) return value === undefined ? '' : JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries
    .map(([key, item]) => `${JSON.stringify(key)}:${canonical(item)}`)
    .sort()
    .join()}}`;
}
