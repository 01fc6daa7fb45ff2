import { asObject } from '../../flux/views/common.js';
import type { ReviewRequest } from '../../model/request.js';
import { fingerprint } from '../../syntax/digest.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import { filterKeys } from '../../syntax/keys.js';
import { LAST_APPLIED } from './expression-variables.js';

// These take objects as the rules see them, without the stamps.

/** Without what changes when Flux reconciles, or on suspending and resuming. */
export function authoredPartOf(object: JsonObject | undefined): JsonObject {
  const { metadata, spec } = asObject(object);
  const annotations = annotationsOf(object, (key) => !isFluxRequest(key) && key !== LAST_APPLIED);
  return { metadata: { labels: metadata.labels, annotations }, spec: { ...spec, suspend: undefined } };
}

/** For a fault that any edit may have caused. */
export function evidenceOfWhole(object: JsonObject): string {
  return fingerprint(authoredPartOf(object));
}

/** Whether the write changes nothing that a user can set, apart from `spec.suspend`. */
export function changesOnlySuspend({ object, oldObject }: ReviewRequest): boolean {
  return fingerprint(settablePartOf(object)) === fingerprint(settablePartOf(oldObject));
}

function settablePartOf(object: JsonObject | undefined): JsonObject {
  return {
    authored: authoredPartOf(object),
    requests: annotationsOf(object, isFluxRequest),
    finalizers: valueAt(object, 'metadata', 'finalizers'),
    owners: valueAt(object, 'metadata', 'ownerReferences'),
  };
}

function annotationsOf(object: JsonObject | undefined, isWanted: (key: string) => boolean): JsonObject {
  return filterKeys(asObject(object).metadata.annotations, isWanted);
}

function isFluxRequest(key: string): boolean {
  return key.startsWith('reconcile.fluxcd.io/');
}
