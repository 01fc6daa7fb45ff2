import type { Logger } from 'pino';
import { changesOf, ONLY_RULES, ONLY_STAMPS, type Review, review } from '../engine/review.js';
import { isValidatedOnly } from '../flux/kinds.js';
import type { ClusterView, ReviewCluster } from '../model/cluster-view.js';
import { isDenial } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { isProbe, type Phase, probeWarning } from '../model/probe.js';
import type { ReviewRequest } from '../model/request.js';
import type { Metrics } from '../observe/metrics.js';
import { isSourceKind } from '../stamps/pins/snapshot.js';
import { type Admission, decodeAdmission, encodeAnswer, encodeWarning } from './admission-review.js';
import { unmark } from './fail-closed.js';
import { stampFollowers } from './stamp-followers.js';

export interface ReviewerParts {
  readonly policy: () => Policy;
  /** Called once a review, so that all its calls share one deadline. */
  readonly cluster?: () => ReviewCluster;
  readonly log: Logger;
  readonly metrics: Metrics;
}

type Outcome = Pick<Review, 'findings' | 'failures' | 'patch' | 'decisions'>;

/** Turns the body of a request into the body of its answer. */
export class Reviewer {
  constructor(private readonly parts: ReviewerParts) {}

  async answer(phase: Phase, body: Buffer): Promise<string> {
    const started = performance.now();
    const admission = decodeAdmission(body);
    const { dryRun, statusWrite } = admission;
    if (isProbe(admission.request, dryRun)) return encodeWarning(admission.uid, probeWarning(phase));
    const unmarked = admission.request && phase === 'mutate' ? unmark(admission.request) : undefined;
    const request = unmarked?.request ?? admission.request;
    let outcome: Outcome = { findings: [], failures: [], patch: [], decisions: [] };
    try {
      if (request && phase === 'validate') outcome = await review(request, this.parts.policy(), ONLY_RULES);
      if (request && phase === 'mutate' && !isValidatedOnly(request.kind)) outcome = await this.mutate(request, dryRun);
      if (statusWrite && phase === 'mutate' && !dryRun) await this.beforeStatusWrite(statusWrite);
    } catch (error) {
      outcome.failures.push({ id: 'review', error });
    }
    const answer = encodeAnswer(admission.uid, outcome.findings, [...(unmarked?.patch ?? []), ...outcome.patch]);
    this.record(phase, admission, outcome, performance.now() - started);
    return answer;
  }

  private async mutate(request: ReviewRequest, dryRun: boolean): Promise<Review> {
    const policy = this.parts.policy();
    const cluster = this.parts.cluster?.();
    const reviewed = await review(request, policy, { cluster, ...ONLY_STAMPS });
    if (!cluster || reviewed.snapshots.length === 0 || reviewed.findings.some(isDenial)) return reviewed;
    try {
      await Promise.all(reviewed.snapshots.map((snapshot) => cluster.storeSnapshot(snapshot, dryRun)));
      return reviewed;
    } catch (error) {
      // Answer as if the sources could not be read, so that the stamp alone decides what a failure means.
      const withoutSources: ClusterView = {
        ...cluster,
        get: (kind, ...name) => (isSourceKind(kind) ? Promise.reject(error as Error) : cluster.get(kind, ...name)),
      };
      return review(request, policy, { ...ONLY_STAMPS, cluster: withoutSources });
    }
  }

  private async beforeStatusWrite(statusWrite: ReviewRequest): Promise<void> {
    const cluster = this.parts.cluster?.();
    if (cluster && this.parts.policy().stamps.pinValues) await stampFollowers(statusWrite, cluster);
  }

  private record(phase: Phase, { uid, operation, dryRun, request }: Admission, outcome: Outcome, ms: number): void {
    const { log, metrics } = this.parts;
    const { findings, failures } = outcome;
    const changes = changesOf(outcome);
    const result = resultOf(request, outcome);
    const kind = request?.kind ?? 'other';

    metrics.reviews.inc({ phase, kind, result });
    metrics.reviewDuration.observe({ phase }, ms / 1000);
    for (const { rule, severity } of findings) metrics.findings.inc({ rule, severity });
    for (const { stamp, state } of result === 'stamped' && !dryRun ? changes : []) {
      metrics.stamps.inc({ stamp });
      metrics.decisions.inc({ stamp, state });
    }
    for (const { id, error } of failures) {
      metrics.failures.inc({ rule: id });
      log.error({ uid, rule: id, err: error }, 'a rule or stamp failed');
    }
    // Rule ids only: messages may quote the object.
    log.info(
      {
        uid,
        phase,
        operation,
        kind,
        namespace: request?.namespace,
        name: request?.name,
        user: request?.user?.username,
        dryRun,
        result,
        rules: findings.length > 0 ? [...new Set(findings.map(({ rule }) => rule))] : undefined,
        stamps: changes.length > 0 ? changes.map(({ stamp }) => stamp) : undefined,
        decisions: changes.length > 0 ? changes.map(({ state, reason }) => `${state}: ${reason}`) : undefined,
        ms: Math.round(ms * 100) / 100,
      },
      'review',
    );
  }
}

function resultOf(request: ReviewRequest | undefined, { findings, patch }: Outcome): string {
  if (!request) return 'ignored';
  if (findings.some(isDenial)) return 'denied';
  if (patch.length > 0) return 'stamped';
  return findings.length > 0 ? 'warned' : 'allowed';
}
