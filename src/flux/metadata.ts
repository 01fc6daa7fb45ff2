import { type FieldPath, stringAt, valueAt } from '../syntax/json.js';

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
