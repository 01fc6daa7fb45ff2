import { asObject } from '../flux/views/common.js';
import { typeOf } from './applied.js';

/** How one object names another. A part that an object lacks is empty. */
export interface ObjectId {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export function idOf(value: unknown): ObjectId {
  const { kind = '', metadata } = asObject(value);
  return { kind, namespace: metadata.namespace ?? '', name: metadata.name ?? '' };
}

/** `KIND/NAMESPACE/NAME`, as flags take it. */
export function formatId({ kind, namespace, name }: ObjectId): string {
  return `${kind}/${namespace}/${name}`;
}

/** `Deployment shop/basket`, as messages say it. */
export function describeId({ kind, namespace, name }: ObjectId): string {
  return `${kind} ${[namespace, name].filter(Boolean).join('/')}`;
}

export function describeObject(value: unknown): string {
  return describeId(idOf(value));
}

/** Equal for what the API server takes for one object: the API group counts, and its version does not. */
export function storageKeyOf(value: unknown): string {
  return `${typeOf(value).group}/${formatId(idOf(value))}`;
}
