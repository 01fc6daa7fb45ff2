import type { Schema } from '../../model/api.js';
import { isObject, type Json } from '../../syntax/json.js';
import { isNumeric } from '../../syntax/large-integers.js';

type Test = (value: Json) => boolean;

const isText: Test = (value) => typeof value === 'string';
const isNumber: Test = isNumeric;
const listOf =
  (isItem: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(isItem);

const KEYWORDS = Object.entries<Test>({
  type: isText,
  format: isText,
  pattern: isText,
  enum: Array.isArray,
  minLength: isNumber,
  maxLength: isNumber,
  minimum: isNumber,
  maximum: isNumber,
  multipleOf: isNumber,
  minItems: isNumber,
  maxItems: isNumber,
  minProperties: isNumber,
  maxProperties: isNumber,
  items: isSchema,
  allOf: listOf(isSchema),
  anyOf: listOf(isSchema),
  oneOf: listOf(isSchema),
  not: isSchema,
  properties: (value) => isObject(value) && Object.values(value).every(isSchema),
  additionalProperties: (value) => typeof value === 'boolean' || isSchema(value),
  required: listOf(isText),
  'x-kubernetes-list-map-keys': listOf(isText),
  'x-kubernetes-validations': listOf((entry) => isObject(entry) && typeof entry.rule === 'string'),
});

/** A definition in Git may be as wrong as any other object, and then nothing is judged by it. */
export function isSchema(value: unknown): value is Schema {
  if (!isObject(value)) return false;
  return KEYWORDS.every(([keyword, isValid]) => {
    const written = value[keyword];
    return written === undefined || isValid(written);
  });
}
