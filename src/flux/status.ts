import { REQUESTED_AT } from './annotations.js';
import { annotationOf } from './metadata.js';
import { asFluxObject, type Condition } from './views/common.js';

export function conditionOf(object: unknown, type: string): Condition | undefined {
  return asFluxObject(object).status.conditions.find((condition) => condition.type === type);
}

export function hasCondition(object: unknown, type: string, status = 'True'): boolean {
  return conditionOf(object, type)?.status === status;
}

export function generationOf(object: unknown): number {
  return asFluxObject(object).metadata.generation ?? 0;
}

/** Ready, for the spec as it is now. */
export function isReady(object: unknown): boolean {
  return hasCondition(object, 'Ready') && asFluxObject(object).status.observedGeneration === generationOf(object);
}

/** The controller is at work on the object, or has yet to see its latest spec. */
export function isBusy(object: unknown): boolean {
  const observed = asFluxObject(object).status.observedGeneration ?? generationOf(object);
  return hasCondition(object, 'Reconciling') || observed < generationOf(object);
}

export function hasPendingRequest(object: unknown): boolean {
  const requested = annotationOf(object, REQUESTED_AT);
  return requested !== undefined && requested !== asFluxObject(object).status.lastHandledReconcileAt;
}
