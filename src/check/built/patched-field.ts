import { isDeepStrictEqual } from 'node:util';
import { objectsIn, yamlToJson } from '../../syntax/go-yaml/to-json.js';
import { type FieldPath, formatPointer, isObject, type Json, listAt, stringAt, valueAt } from '../../syntax/json.js';

interface FieldInPatch {
  readonly document: number;
  readonly field: FieldPath;
}

// Every merge patch has these to name its object, and sets nothing with them.
const NAMING_FIELDS = ['', 'apiVersion', 'kind', 'metadata', 'metadata.name'];

/** A finished object's field, in what was written. A merge may reorder a list, so a named entry is looked up by name. */
export function sameEntries(field: FieldPath, finished: Json, written: Json): FieldPath {
  const translated: (string | number)[] = [];
  for (const [depth, step] of field.entries()) {
    const name = typeof step === 'number' ? stringAt(finished, ...field.slice(0, depth + 1), 'name') : undefined;
    const position = listAt(written, ...translated).findIndex((entry) => name && stringAt(entry, 'name') === name);
    translated.push(position === -1 ? step : position);
  }
  return translated;
}

/** Where a patch's text sets a field of the finished object; undefined if it does not. */
export function fieldInPatch(text: string, finished: Json, field: FieldPath): FieldInPatch | undefined {
  const merged = objectsIn(text);
  if (!merged) return operationOn(text, finished, field);
  if (NAMING_FIELDS.includes(field.join('.'))) return undefined;
  for (const [document, patch] of merged.entries()) {
    const within = sameEntries(field, finished, patch);
    if (valueAt(patch, ...within) !== undefined) return { document, field: within };
  }
  return undefined;
}

function operationOn(text: string, finished: Json, field: FieldPath): FieldInPatch | undefined {
  for (const [position, operation] of [...operationsIn(text).entries()].reverse()) {
    if (!isObject(operation) || operation.op === 'test' || typeof operation.path !== 'string') continue;
    const depth = operation.path.split('/').length - 1;
    const target = field.slice(0, depth);
    const appends = operation.path === formatPointer([...target.slice(0, -1), '-']);
    const sets = appends
      ? isDeepStrictEqual(operation.value, valueAt(finished, ...target))
      : operation.path === formatPointer(target);
    if (sets) return { document: 0, field: [position, 'value', ...field.slice(depth)] };
  }
  return undefined;
}

function operationsIn(text: string): readonly Json[] {
  try {
    return listAt(yamlToJson(text));
  } catch {
    return [];
  }
}
