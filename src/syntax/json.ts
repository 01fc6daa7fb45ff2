/** A bigint is a whole number that a number would round; see large-integers.ts. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Keys and list positions from an object's root. */
export type FieldPath = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Mutation runs before schema validation, so any field may hold any type. These readers never throw.

export function valueAt(root: unknown, ...path: FieldPath): Json | undefined {
  let value = root as Json | undefined;
  for (const step of path) {
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}

export function stringAt(root: unknown, ...path: FieldPath): string | undefined {
  const value = valueAt(root, ...path);
  return typeof value === 'string' ? value : undefined;
}

export function numberAt(root: unknown, ...path: FieldPath): number | undefined {
  const value = valueAt(root, ...path);
  return typeof value === 'number' ? value : undefined;
}

export function objectAt(root: unknown, ...path: FieldPath): JsonObject | undefined {
  const value = valueAt(root, ...path);
  return isObject(value) ? value : undefined;
}

export function listAt(root: unknown, ...path: FieldPath): readonly Json[] {
  const value = valueAt(root, ...path);
  return Array.isArray(value) ? value : [];
}

const PLAIN_KEY = /^[A-Za-z_$][\w$-]*$/;

/** `spec.patches[0].patch`, or `metadata.annotations["a.b/c"]` for a key that is not a plain name. */
export function formatField(path: FieldPath): string {
  return path
    .map((step, position) => {
      if (typeof step === 'number') return `[${step}]`;
      if (!PLAIN_KEY.test(step)) return `[${JSON.stringify(step)}]`;
      return position === 0 ? step : `.${step}`;
    })
    .join('');
}

export function formatPointer(path: FieldPath): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** The other way round, with list positions as texts. */
export function stepsOfPointer(pointer: string): string[] {
  const steps = pointer.split('/').slice(1);
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Assignment would not store a key named `__proto__`. JSON leaves out an undefined value, so this removes too. */
export function put<Value extends Json | undefined>(container: Json, step: string | number, value: Value): Value {
  Object.defineProperty(container, step, { value, enumerable: true, writable: true, configurable: true });
  return value;
}
