import { REVIEWED } from '../../flux/kinds.js';
import { typeOf } from '../../model/applied.js';
import type { AnySubject } from '../../model/subject.js';
import type { Expression, Input } from '../../syntax/cel/expression.js';
import { nearest } from '../../syntax/nearest.js';

export const VARIABLES = ['object', 'oldObject', 'request'];

// The part of an AdmissionRequest that the webhook, the proxy and `check` can all give.
const REQUEST_FIELDS = [
  'operation',
  'namespace',
  'name',
  'kind.group',
  'kind.version',
  'kind.kind',
  'userInfo.username',
  'userInfo.groups',
];

/** As a ValidatingAdmissionPolicy has them. A stored object is judged as if it were applied again, unchanged. */
export function variablesOf({
  kind,
  namespace,
  name,
  object,
  old,
  isStored,
  user,
}: AnySubject): Record<string, unknown> {
  const oldObject = isStored ? object : old?.object;
  const type = { ...typeOf(object), ...(kind && REVIEWED[kind]) };
  return {
    object,
    oldObject,
    request: {
      operation: oldObject ? 'UPDATE' : 'CREATE',
      namespace,
      name,
      kind: { group: type.group, version: type.version, kind: type.kind },
      userInfo: user,
    },
  };
}

/** Whether one path is the other, or lies below it. */
export function overlaps(one: readonly string[], other: readonly string[]): boolean {
  return one.every((step, index) => index >= other.length || step === other[index]);
}

export function reads({ inputs }: Expression, ...path: string[]): boolean {
  return inputs.some((input) => overlaps(input.path, path));
}

/** Why the input can never be there, if it is a field that `request` lacks. */
export function problemWithRequest({ path: [variable, ...path] }: Input): string | undefined {
  if (variable !== 'request' || REQUEST_FIELDS.some((field) => overlaps(field.split('.'), path))) return undefined;
  const written = path.join('.');
  const meant = /^user(name)?$/.test(written) ? 'userInfo.username' : nearest(written, REQUEST_FIELDS);
  const advice = meant ? `write request.${meant}` : `it has ${REQUEST_FIELDS.join(', ')}`;
  return `request.${written} is not supported; ${advice}`;
}

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
// kubectl keeps the whole manifest in that annotation, and managedFields has the keys of the values.
const HOLDING_VALUES = [
  ['spec', 'values'],
  ['metadata', 'annotations', LAST_APPLIED],
  ['metadata', 'managedFields'],
];

export function mayReachValues({ path: [variable, ...path], presenceOnly }: Input): boolean {
  if (variable === 'request') return false;
  const isAbove = (holder: readonly string[]): boolean => path.length < holder.length;
  return HOLDING_VALUES.some((holder) => overlaps(holder, path) && !(presenceOnly && isAbove(holder)));
}

/** Holds only where the object is a Secret. */
export function mayReachSecretData({ path: [variable, key], presenceOnly }: Input): boolean {
  return variable !== 'request' && !presenceOnly && (key === 'data' || key === 'stringData');
}
