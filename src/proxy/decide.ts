import { mutate } from '../engine/mutate.js';
import { validate, type Verdict } from '../engine/validate.js';
import { INCLUDE_DIGEST } from '../flux/annotations.js';
import { annotationOf, isDeleting } from '../flux/metadata.js';
import type { Finding } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest, User } from '../model/request.js';
import { type Change, changesBetween } from '../syntax/changes.js';
import { listAt } from '../syntax/json.js';

export interface Decision extends Verdict {
  /** Empty also when an installed webhook has stamped the dry run already. */
  readonly changes: Change[];
}

export interface Circumstances {
  readonly identify: () => Promise<User | undefined>;
  readonly stampedByServe: boolean;
}

/** Stamps and then validates, in the API server's order. With no cluster view, since no reconciler would follow up. */
export async function decide(
  request: ReviewRequest,
  policy: Policy,
  { identify, stampedByServe }: Circumstances,
): Promise<Decision> {
  const mutation = stampedByServe
    ? { object: request.object, findings: [], failures: [] }
    : await mutate(request, policy);
  const stamped = { ...request, object: mutation.object };
  let verdict = validate(stamped, policy);
  // Who writes can only lift findings, so a clean write need not ask.
  if (verdict.findings.length > 0) verdict = validate({ ...stamped, user: await identify() }, policy);
  return {
    findings: [...mutation.findings, ...verdict.findings, ...unfollowedIncludes(stamped, policy)],
    failures: [...mutation.failures, ...verdict.failures],
    changes: changesBetween(request.object, mutation.object),
  };
}

// The opt-ins say for themselves that they need `serve`. Following includes is not one.
function unfollowedIncludes({ kind, object }: ReviewRequest, policy: Policy): Finding[] {
  const includes = kind === 'GitRepository' && listAt(object, 'spec', 'include').length > 0;
  if (!includes || !policy.stamps.includes || isDeleting(object) || annotationOf(object, INCLUDE_DIGEST)) return [];
  const message = 'the proxy does not follow commits to included repositories; that needs `fluxgate serve`';
  return [{ rule: 'includes', severity: 'warn', field: ['spec', 'include'], message }];
}
