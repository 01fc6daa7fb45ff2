import { type FieldPath, isObject, type JsonObject, stringAt } from '../syntax/json.js';
import { asFluxObject, asObject } from './views/common.js';

export function nameOf(object: unknown): string {
  return asObject(object).metadata.name ?? '';
}

export function namespaceOf(object: unknown): string {
  return asObject(object).metadata.namespace ?? '';
}

export function annotationField(key: string): FieldPath {
  return ['metadata', 'annotations', key];
}

export function annotationOf(object: unknown, key: string): string | undefined {
  return stringAt(asObject(object).metadata.annotations, key);
}

export function labelOf(object: unknown, key: string): string | undefined {
  return stringAt(asObject(object).metadata.labels, key);
}

export function isSuspended(object: unknown): boolean {
  return asFluxObject(object).spec.suspend === true;
}

export function isDeleting(object: unknown): boolean {
  return asObject(object).metadata.deletionTimestamp !== undefined;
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

/** Of labels or annotations. A null counts as an empty string. */
export function keysWithoutString(entries: JsonObject = {}): string[] {
  return Object.keys(entries).filter((key) => typeof (entries[key] ?? '') !== 'string');
}
