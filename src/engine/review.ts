import type { ClusterView } from '../model/cluster-view.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest } from '../model/request.js';
import { judgeOverwritten } from './overwritten.js';
import { judgeObject, type RuleOptions } from './run-rules.js';
import { type StampDecision, type Stamping, stampObject, unstamped } from './stamp-object.js';
import { deferFaults } from './suspension.js';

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
  const stamped = { ...request, object: stamping.object };
  const verdict = judgeObject(stamped, policy, options);
  const overwritten = stamp ? judgeOverwritten(request, stamping.object, policy) : [];
  const findings = [...deferFaults(verdict.findings, stamped), ...overwritten];
  return {
    ...stamping,
    findings: [...stamping.findings, ...findings],
    failures: [...stamping.failures, ...verdict.failures],
  };
}

/** The decisions that changed the object. */
export function changesOf({ decisions }: Pick<Review, 'decisions'>): StampDecision[] {
  return decisions.filter(({ changed }) => changed);
}
