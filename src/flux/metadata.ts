import { type FieldPath, isObject, type JsonObject } from '../syntax/json.js';
import { hasOperatorSetting, isResourceSet } from './resource-set.js';

// Every rule and stamp asks these again and again, so they read the object itself, which takes no view.

export function nameOf(object: unknown): string {
  return textIn(metadataOf(object).name) ?? '';
}

export function namespaceOf(object: unknown): string {
  return textIn(metadataOf(object).namespace) ?? '';
}

export function annotationField(key: string): FieldPath {
  return ['metadata', 'annotations', key];
}

export function annotationOf(object: unknown, key: string): string | undefined {
  return textIn(mapIn(metadataOf(object).annotations)[key]);
}

export function labelOf(object: unknown, key: string): string | undefined {
  return textIn(mapIn(metadataOf(object).labels)[key]);
}

export function isSuspended(object: unknown): boolean {
  if (isResourceSet(object)) return hasOperatorSetting(object, 'reconcile', 'disabled');
  return mapIn(mapIn(object).spec).suspend === true;
}

export function isDeleting(object: unknown): boolean {
  return textIn(metadataOf(object).deletionTimestamp) !== undefined;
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

function metadataOf(object: unknown): JsonObject {
  return mapIn(mapIn(object).metadata);
}

function mapIn(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

function textIn(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
