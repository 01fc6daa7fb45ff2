import { type FieldPath, isObject, type JsonObject, stringAt, valueAt } from '../syntax/json.js';

export function nameOf(object: unknown): string {
  return stringAt(object, 'metadata', 'name') ?? '';
}

export function namespaceOf(object: unknown): string {
  return stringAt(object, 'metadata', 'namespace') ?? '';
}

export function annotationField(key: string): FieldPath {
  return ['metadata', 'annotations', key];
}

export function annotationOf(object: unknown, key: string): string | undefined {
  return stringAt(object, 'metadata', 'annotations', key);
}

export function isSuspended(object: unknown): boolean {
  return valueAt(object, 'spec', 'suspend') === true;
}

export function isDeleting(object: unknown): boolean {
  return stringAt(object, 'metadata', 'deletionTimestamp') !== undefined;
}

/** Reads one of fluxgate's JSON annotations. A damaged one counts as absent. */
export function stateOf(object: unknown, annotation: string): JsonObject | undefined {
  const text = annotationOf(object, annotation);
  if (text === undefined) return undefined;
  try {
    const state: unknown = JSON.parse(text);
    return isObject(state) ? state : undefined;
  } catch {
    return undefined;
  }
}
