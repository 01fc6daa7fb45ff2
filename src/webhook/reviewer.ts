import type { Logger } from 'pino';
import { mutate, type Mutation } from '../engine/mutate.js';
import { validate, type Verdict } from '../engine/validate.js';
import type { ReviewCluster } from '../model/cluster-view.js';
import { isDenial } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest } from '../model/request.js';
import type { Metrics } from '../observe/metrics.js';
import { isSourceKind } from '../stamps/pins/snapshot.js';
import { type Admission, decodeAdmission, encodeAnswer } from './admission-review.js';

export type Phase = 'validate' | 'mutate';

export interface ReviewerParts {
  readonly policy: () => Policy;
  /** Called once a review, so that all its calls share one deadline. */
  readonly cluster?: () => ReviewCluster;
  readonly log: Logger;
  readonly metrics: Metrics;
}

type Outcome = Verdict & Partial<Mutation>;

/** Turns the body of a request into the body of its answer. */
export class Reviewer {
  constructor(private readonly parts: ReviewerParts) {}

  async answer(phase: Phase, body: Buffer): Promise<string> {
    const started = performance.now();
    const admission = decodeAdmission(body);
    const { request, dryRun } = admission;
    let outcome: Outcome = { findings: [], failures: [] };
    try {
      if (request)
        outcome = phase === 'validate' ? validate(request, this.parts.policy()) : await this.mutate(request, dryRun);
    } catch (error) {
      outcome.failures.push({ id: 'review', error });
    }
    const answer = encodeAnswer(admission.uid, outcome.findings, outcome.patch ?? []);
    this.record(phase, admission, outcome, performance.now() - started);
    return answer;
  }

  private async mutate(request: ReviewRequest, dryRun: boolean): Promise<Mutation> {
    const policy = this.parts.policy();
    const cluster = this.parts.cluster?.();
    const mutation = await mutate(request, policy, cluster);
    if (!cluster || mutation.snapshots.length === 0 || mutation.findings.some(isDenial)) return mutation;
    try {
      await Promise.all(mutation.snapshots.map((snapshot) => cluster.storeSnapshot(snapshot, dryRun)));
      return mutation;
    } catch (error) {
      // Answer as if the sources could not be read, so that the stamp alone decides what a failure means.
      return mutate(request, policy, {
        get: (kind, ...name) => (isSourceKind(kind) ? Promise.reject(error as Error) : cluster.get(kind, ...name)),
      });
    }
  }

  private record(phase: Phase, { uid, operation, dryRun, request }: Admission, outcome: Outcome, ms: number): void {
    const { log, metrics } = this.parts;
    const { findings, failures, stamped = [] } = outcome;
    const result = resultOf(request, outcome);
    const kind = request?.kind ?? 'other';

    metrics.countReview(phase, kind, result, ms / 1000);
    for (const { rule, severity } of findings) metrics.findings.inc({ rule, severity });
    if (result === 'stamped' && !dryRun) for (const stamp of stamped) metrics.stamps.inc({ stamp });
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
        stamps: stamped.length > 0 ? stamped : undefined,
        ms: Math.round(ms * 100) / 100,
      },
      'review',
    );
  }
}

function resultOf(request: ReviewRequest | undefined, { findings, patch = [] }: Outcome): string {
  if (!request) return 'ignored';
  if (findings.some(isDenial)) return 'denied';
  if (patch.length > 0) return 'stamped';
  return findings.length > 0 ? 'warned' : 'allowed';
}
