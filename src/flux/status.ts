import { isObject, type JsonObject, listAt, numberAt, stringAt } from '../syntax/json.js';
import { REQUESTED_AT } from './annotations.js';
import { annotationOf } from './metadata.js';

export function conditionOf(object: unknown, type: string): JsonObject | undefined {
  return listAt(object, 'status', 'conditions')
    .filter(isObject)
    .find((condition) => condition.type === type);
}

export function hasCondition(object: unknown, type: string, status = 'True'): boolean {
  return conditionOf(object, type)?.status === status;
}

export function generationOf(object: unknown): number {
  return numberAt(object, 'metadata', 'generation') ?? 0;
}

/** Ready, for the spec as it is now. */
export function isReady(object: unknown): boolean {
  return hasCondition(object, 'Ready') && numberAt(object, 'status', 'observedGeneration') === generationOf(object);
}

/** The controller is at work on the object, or has yet to see its latest spec. */
export function isBusy(object: unknown): boolean {
  const observed = numberAt(object, 'status', 'observedGeneration') ?? generationOf(object);
  return hasCondition(object, 'Reconciling') || observed < generationOf(object);
}

export function hasPendingRequest(object: unknown): boolean {
  const requested = annotationOf(object, REQUESTED_AT);
  return requested !== undefined && requested !== stringAt(object, 'status', 'lastHandledReconcileAt');
}

/** The newest entry of a HelmRelease's history. */
export function latestSnapshot(release: unknown): JsonObject | undefined {
  const version = (snapshot: JsonObject): number => numberAt(snapshot, 'version') ?? 0;
  return listAt(release, 'status', 'history')
    .filter(isObject)
    .sort((one, other) => version(other) - version(one))[0];
}

/** Undefined before the first install. Controllers older than 0.37 keep no history, only the number. */
export function helmRevision(release: unknown): number | undefined {
  return numberAt(latestSnapshot(release), 'version') ?? numberAt(release, 'status', 'lastReleaseRevision');
}

/** An install or upgrade is running, and its revision is not in the history yet. */
export function isUpgrading(release: unknown): boolean {
  const ready = conditionOf(release, 'Ready');
  const inHistory = stringAt(latestSnapshot(release), 'status')?.startsWith('pending-');
  return ready?.status === 'Unknown' && ready.reason === 'Progressing' && !inHistory;
}
