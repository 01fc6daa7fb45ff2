import type { ClusterView } from '../model/cluster-view.js';
import { type Finding, isDenial } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { isSuspending, type ReviewRequest } from '../model/request.js';
import { judgeObject, type RuleOptions } from './run-rules.js';
import { type StampDecision, type Stamping, stampObject, unstamped } from './stamp-object.js';

export interface ReviewOptions extends RuleOptions {
  /** Whether to stamp the object before the rules see it. */
  readonly stamp?: boolean;
  /** Without one, stamps that need a cluster keep what the old object had, and an opt-in gets a warning. */
  readonly cluster?: ClusterView;
}

/** The API server calls a webhook once to mutate and once to validate. */
export const ONLY_STAMPS: ReviewOptions = { needs: [] };
export const ONLY_RULES: ReviewOptions = { stamp: false };

export type Review = Stamping;

/** Stamps one write and then judges it, in the API server's order. Every way in asks this, and it does no I/O itself. */
export async function review(request: ReviewRequest, policy: Policy, options: ReviewOptions = {}): Promise<Review> {
  const { stamp = true, cluster } = options;
  const stamping = stamp ? await stampObject(request, policy, cluster) : unstamped(request);
  const verdict = judgeObject({ ...request, object: stamping.object }, policy, options);
  const findings = isSuspending(request) ? verdict.findings.map(deferred) : verdict.findings;
  return {
    ...stamping,
    findings: [...stamping.findings, ...findings],
    failures: [...stamping.failures, ...verdict.failures],
  };
}

/** A write that suspends always passes; see suspension.ts. */
function deferred(finding: Finding): Finding {
  if (!isDenial(finding)) return finding;
  return { ...finding, severity: 'warn', message: `${finding.message}; mend this before you resume` };
}

/** The decisions that changed the object. */
export function changesOf({ decisions }: Pick<Review, 'decisions'>): StampDecision[] {
  return decisions.filter(({ changed }) => changed);
}
