import type { Kind } from '../flux/kinds.js';
import { isSuspended } from '../flux/metadata.js';
import type { JsonObject } from '../syntax/json.js';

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

export function isSuspending({ kind, object, oldObject }: ReviewRequest): boolean {
  // Flux 1 has no such field.
  return kind !== 'Flux1HelmRelease' && oldObject !== undefined && !isSuspended(oldObject) && isSuspended(object);
}
