import { stateOf } from '../flux/metadata.js';
import { listOf, number, shape, text } from '../flux/view.js';
import { type Phase, PHASES } from '../model/probe.js';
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

/** On the Lease: the webhooks that the leader's last probe did not reach, and when that was. */
export const UNREACHED = 'fluxgate.dev/unreached';

// An older note was left by a leader whose successor does not probe, as after a rollback.
const MAX_NOTE_AGE_MS = 120_000;

const asNote = shape({ phases: listOf(text), at: text }).view;

export function formatUnreached(phases: readonly Phase[], at: Date): string | undefined {
  return phases.length > 0 ? JSON.stringify({ phases, at }) : undefined;
}

export function unreachedOf(lease: JsonObject | undefined): Phase[] {
  const { phases, at = '' } = asNote(stateOf(lease, UNREACHED));
  const ageMs = Date.parse(asLease(lease).spec.renewTime ?? '') - Date.parse(at);
  return ageMs <= MAX_NOTE_AGE_MS ? PHASES.filter((phase) => phases.includes(phase)) : [];
}
