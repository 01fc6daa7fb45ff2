import { annotationField, annotationOf } from '../flux/metadata.js';
import { Draft, type PatchOperation } from '../model/draft.js';
import type { ReviewRequest } from '../model/request.js';
import { decodeAdmission, encodeAnswer, encodeRefusal } from './admission-review.js';

// The entry that stamps holds the token, so it must fail open; see token.ts. A write fails closed through two entries
// around it, which need no token since they use no cluster. The first marks the write, stamping takes the mark off, and
// the last, called only for a write that still has it, refuses. A writer who sets the mark gains nothing.
const UNSTAMPED = 'fluxgate.dev/unstamped';

export function markUnstamped(body: Buffer): string {
  const { uid, request } = decodeAdmission(body);
  if (!request) return encodeAnswer(uid, [], []);
  const draft = new Draft(request.object);
  draft.annotate(UNSTAMPED, 'true');
  return encodeAnswer(uid, [], draft.patch);
}

export function refuseUnstamped(body: Buffer): string {
  const message = 'fluxgate did not get to stamp this write, which must not pass without that; try again';
  return encodeRefusal(decodeAdmission(body).uid, { code: 503, reason: 'ServiceUnavailable', message });
}

/** The write as it was before it was marked, and the patch that makes it so. */
export function unmark(request: ReviewRequest): { request: ReviewRequest; patch: readonly PatchOperation[] } {
  if (annotationOf(request.object, UNSTAMPED) === undefined) return { request, patch: [] };
  const draft = new Draft(request.object);
  draft.removeKey(annotationField(UNSTAMPED));
  return { request: { ...request, object: draft.object }, patch: draft.patch };
}
