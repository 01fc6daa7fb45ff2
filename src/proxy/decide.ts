import { review } from '../engine/review.js';
import { INCLUDE_DIGEST } from '../flux/annotations.js';
import { isValidatedOnly } from '../flux/kinds.js';
import { annotationOf, isDeleting } from '../flux/metadata.js';
import { asRepository } from '../flux/views/git-repository.js';
import type { Finding, Verdict } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest, User } from '../model/request.js';
import { type Change, changesBetween } from '../syntax/changes.js';

export interface Ruling extends Verdict {
  /** Empty also when an installed webhook has stamped the dry run already. */
  readonly changes: Change[];
}

export interface Circumstances {
  readonly identify: () => Promise<User | undefined>;
  readonly stampedByServe: boolean;
}

/** With no cluster view, since no leader would follow up. */
export async function decide(
  request: ReviewRequest,
  policy: Policy,
  { identify, stampedByServe }: Circumstances,
): Promise<Ruling> {
  const options = { stamp: !stampedByServe && !isValidatedOnly(request.kind) };
  let reviewed = await review(request, policy, options);
  // Asking who writes is one more call, which a clean write seldom needs.
  if (reviewed.findings.length > 0 || policy.readsUser) {
    reviewed = await review({ ...request, user: await identify() }, policy, options);
  }
  const { object, findings, failures } = reviewed;
  return {
    findings: [...findings, ...unfollowedIncludes({ ...request, object }, policy)],
    failures,
    changes: changesBetween(request.object, object),
  };
}

// The opt-ins say for themselves that they need `serve`. Following includes is not one.
function unfollowedIncludes({ kind, object }: ReviewRequest, policy: Policy): Finding[] {
  const includes = kind === 'GitRepository' && asRepository(object).spec.include.length > 0;
  if (!includes || !policy.stamps.includes) return [];
  if (isDeleting(object)) return [];
  if (annotationOf(object, INCLUDE_DIGEST)) return [];
  const message = 'the proxy does not follow commits to included repositories; that needs `fluxgate serve`';
  return [{ rule: 'includes', severity: 'warn', field: ['spec', 'include'], message }];
}
