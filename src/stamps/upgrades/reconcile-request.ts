import { FORCE_AT, REQUESTED_AT, RESET_AT } from '../../flux/annotations.js';
import { isUpgrading } from '../../flux/history.js';
import { annotationOf } from '../../flux/metadata.js';
import { generationOf } from '../../flux/status.js';
import { asFluxObject } from '../../flux/views/common.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { annotate, type Edit } from '../../model/decision.js';
import type { ReviewRequest } from '../../model/request.js';
import type { StampInput } from '../../model/stamp.js';
import { shortHash } from '../../syntax/digest.js';

const TOKEN_PREFIX = 'fluxgate-';

/** The same in a dry run and on any replica, and never one that Flux has seen. */
function tokenFor({ oldObject }: ReviewRequest, occasion: string): string {
  const { uid } = asFluxObject(oldObject).metadata;
  const earlier = [REQUESTED_AT, FORCE_AT].map((key) => annotationOf(oldObject, key));
  return TOKEN_PREFIX + shortHash(uid, generationOf(oldObject), earlier, occasion);
}

/** Wakes the object's controller, as `flux reconcile` does. */
export function requestReconcile(request: ReviewRequest, occasion: string): Edit {
  return annotate(REQUESTED_AT, tokenFor(request, occasion));
}

/** As `flux reconcile helmrelease --force` does. */
export function forceUpgrade(request: ReviewRequest, occasion: string): Edit[] {
  const token = tokenFor(request, occasion);
  return [annotate(REQUESTED_AT, token), annotate(FORCE_AT, token)];
}

/**
 * The first attempt at a change. Flux counts failures from the last new generation, chart version or values, and a
 * rebuilt chart brings none of these. So the count is reset, or earlier failures would use up this change's retries.
 */
export function forceFirstAttempt(request: ReviewRequest, occasion: string): Edit[] {
  const { installFailures, upgradeFailures } = asRelease(request.oldObject).status;
  const mayHaveFailures = Boolean(installFailures || upgradeFailures) || isUpgrading(request.oldObject);
  const force = forceUpgrade(request, occasion);
  return mayHaveFailures ? [...force, annotate(RESET_AT, tokenFor(request, occasion))] : force;
}

/** `kubectl replace` drops the tokens, and with them a request that Flux has yet to see. */
export function droppedTokens({ object, request }: StampInput): Edit[] {
  return [REQUESTED_AT, FORCE_AT, RESET_AT].flatMap((key) => {
    const token = annotationOf(request.oldObject, key);
    const dropped = token?.startsWith(TOKEN_PREFIX) && annotationOf(object, key) === undefined;
    return dropped ? [annotate(key, token)] : [];
  });
}
