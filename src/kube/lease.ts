import { number, shape, text } from '../flux/view.js';
import type { JsonObject } from '../syntax/json.js';

export const asLease = shape({
  spec: shape({ holderIdentity: text, renewTime: text, leaseDurationSeconds: number, leaseTransitions: number }),
}).view;

/** Without a name, of the collection. */
export function leasePath(namespace: string, name?: string): string {
  const collection = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  return name === undefined ? collection : `${collection}/${name}`;
}

/** Milliseconds since the last renewal, as far as the leader's clock and this one agree. */
export function ageOf(lease: JsonObject | undefined): number {
  return Date.now() - (Date.parse(asLease(lease).spec.renewTime ?? '') || 0);
}
