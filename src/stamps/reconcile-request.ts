import { FORCE_AT, REQUESTED_AT } from '../flux/annotations.js';
import { annotationOf } from '../flux/metadata.js';
import { generationOf } from '../flux/status.js';
import { shortHash } from '../syntax/digest.js';
import { stringAt } from '../syntax/json.js';
import type { StampContext } from './stamp.js';

const TOKEN_PREFIX = 'fluxgate-';

/** Wakes the controller. The token is the same in a dry run and on any replica, and never one that Flux has seen. */
export function requestReconcile({ draft, request: { oldObject } }: StampContext, cause: string): string {
  const earlier = [REQUESTED_AT, FORCE_AT].map((key) => annotationOf(oldObject, key));
  const token =
    TOKEN_PREFIX + shortHash(stringAt(oldObject, 'metadata', 'uid'), generationOf(oldObject), earlier, cause);
  draft.annotate(REQUESTED_AT, token);
  return token;
}

export function forceUpgrade(context: StampContext, cause: string): void {
  context.draft.annotate(FORCE_AT, requestReconcile(context, cause));
}

/** `kubectl replace` drops the tokens, and with them a request that Flux has yet to see. */
export function keepTokens({ draft, request }: StampContext): void {
  for (const key of [REQUESTED_AT, FORCE_AT]) {
    const token = annotationOf(request.oldObject, key);
    if (token?.startsWith(TOKEN_PREFIX) && draft.annotation(key) === undefined) draft.annotate(key, token);
  }
}
