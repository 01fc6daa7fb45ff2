import { isValidatedOnly, type Kind } from '../flux/kinds.js';
import { isSuspended } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import { type JsonObject, valueAt } from '../syntax/json.js';

export interface User {
  readonly username: string;
  readonly groups: readonly string[];
}

/** One write, however it reached fluxgate. */
export interface ReviewRequest {
  readonly kind: Kind;
  /** Empty for a manifest that names none. */
  readonly namespace: string;
  readonly name: string;
  readonly object: JsonObject;
  /** Absent on creation. */
  readonly oldObject?: JsonObject;
  /** Absent when nobody is writing: in `check` and in the background pass. */
  readonly user?: User;
  /** From the write's options; it is how fluxgate knows its own writes. */
  readonly fieldManager?: string;
}

/** The field manager of the reconciler's empty writes. Claiming it only brings the stamps up to date. */
export const RECONCILER = 'fluxgate-reconciler';

/**
 * The same, from a reconciler that saw the chart's source publish two artifacts under its current revision. No
 * object records that, and the replica that answers the review has no watch.
 */
export const RECONCILER_AFTER_REPUBLISH = 'fluxgate-reconciler-republished';

export function isOwnWrite({ fieldManager }: ReviewRequest): boolean {
  return fieldManager === RECONCILER || fieldManager === RECONCILER_AFTER_REPUBLISH;
}

export function isResuming({ object, oldObject }: ReviewRequest): boolean {
  return isSuspended(oldObject) && !isSuspended(object);
}

/** Such a write passes, and the faults that it brings are recorded in the object. */
export function isSuspending(request: ReviewRequest): boolean {
  return setsSuspend(request) && !isValidatedOnly(request.kind);
}

/**
 * Nothing can be recorded in a kind that is only validated, so a fault that came in with the suspension would count
 * as old for ever. There the suspension passes, and the write's other edits are judged as if they came alone.
 */
export function withoutSuspending(request: ReviewRequest): ReviewRequest {
  if (!isValidatedOnly(request.kind) || !setsSuspend(request)) return request;
  const suspend = valueAt(request.oldObject, 'spec', 'suspend');
  return { ...request, object: { ...request.object, spec: { ...asObject(request.object).spec, suspend } } };
}

function setsSuspend({ kind, object, oldObject }: ReviewRequest): boolean {
  // Flux 1 has no such field.
  return kind !== 'Flux1HelmRelease' && oldObject !== undefined && !isSuspended(oldObject) && isSuspended(object);
}
