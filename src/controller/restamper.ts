import { changesOf, ONLY_STAMPS, type Review, review } from '../engine/review.js';
import type { Kind } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { asRepository } from '../flux/views/git-repository.js';
import { asChart } from '../flux/views/helm-chart.js';
import { hasCode, MERGE_PATCH } from '../kube/api-client.js';
import { backoff } from '../kube/backoff.js';
import { resourceVersionOf } from '../kube/objects.js';
import type { ClusterView } from '../model/cluster-view.js';
import { type Finding, isDenial } from '../model/finding.js';
import { RECONCILER, RECONCILER_AFTER_REPUBLISH } from '../model/request.js';
import { followedRepository, sameCommit } from '../stamps/includes/built-from.js';
import { isSourceKind } from '../stamps/pins/snapshot.js';
import { type Debt, debtOf } from '../stamps/upgrades/debt.js';
import { owedUpgrade } from '../stamps/upgrades/owed-upgrade.js';
import type { JsonObject } from '../syntax/json.js';
import { idOf, keyOf, NotSynced } from './object-cache.js';
import type { Term, Turn } from './term.js';

// After a request that came to nothing: 2 s, 8 s, 32 s and so on.
const ASK_AGAIN = { firstMs: 2000, factor: 4, maxMs: 3_600_000 };
// After a rollback, about as helm-controller waits between its own retries.
const RETRY = { firstMs: 750, maxMs: 900_000 };

/** Asks the core whether an object's stamps are out of date and, if so, sends the object through the webhook. */
export class Restamper {
  private readonly republished = new Set<string>();
  private readonly askAgainAt = new Map<string, number>();

  constructor(private readonly term: Term) {}

  noteRepository(key: string, previous: JsonObject | undefined, current: JsonObject | undefined): void {
    const before = asRepository(previous).status.artifact;
    const now = asRepository(current).status.artifact;
    if (!before.digest || !now.digest || !sameCommit(before.revision, now.revision)) this.republished.delete(key);
    else if (before.digest !== now.digest) this.republished.add(key);
  }

  forget(key: string): void {
    this.askAgainAt.delete(key);
  }

  async run(kind: Kind, object: JsonObject, turn: Turn, report: (findings: readonly Finding[]) => void): Promise<void> {
    const { resources, metrics } = this.term;
    const source = keyOf('GitRepository', namespaceOf(object), followedRepository(asChart(object).spec) ?? '');
    const fieldManager = this.republished.has(source) ? RECONCILER_AFTER_REPUBLISH : RECONCILER;

    const due = await this.rehearse(kind, object, fieldManager, turn);
    report(due.findings);
    if (this.mustWait(object, due, turn)) return;
    if (due.patch.length === 0) return;
    if (due.findings.some(isDenial)) return;
    // After an install every release needs one, and thousands of writes must not hold up what Flux waits for.
    if (!turn.isSpare && onlyTakesBaseline(due)) return turn.comeBackWhenIdle();

    let stored: JsonObject;
    try {
      // An empty patch runs admission and owns no field. The webhook decides afresh, from live objects.
      const emptyPatch = { body: {}, contentType: MERGE_PATCH, query: { fieldManager } };
      stored = await resources.call('PATCH', idOf(turn.key), emptyPatch);
    } catch (error) {
      if (hasCode(error, 404)) return;
      metrics.reconcilerWrites.inc({ result: 'failed' });
      throw error;
    }
    // Any new version comes back through the watch, and is looked at again then.
    const took = resourceVersionOf(stored) !== resourceVersionOf(object);
    metrics.reconcilerWrites.inc({ result: took ? 'stamped' : 'unchanged' });
    if (!took) {
      const stamps = changesOf(due).map(({ stamp }) => stamp);
      throw new Error(`the stamp did not take (${stamps.join(', ')}); is the webhook reachable?`);
    }
    this.askAgainAt.delete(turn.key);
  }

  private async rehearse(kind: Kind, object: JsonObject, fieldManager: string, { read }: Turn): Promise<Review> {
    let unsynced: NotSynced | undefined;
    const view: ClusterView = {
      schemaOf: (...id) => this.term.resources.schemaOf(...id),
      get: async (...id) => {
        try {
          const cached = read(...id);
          return cached && isSourceKind(id[0]) ? await this.term.resources.get(id) : cached;
        } catch (error) {
          if (error instanceof NotSynced) unsynced = error;
          throw error;
        }
      },
    };
    const namespace = namespaceOf(object);
    const request = { kind, namespace, name: nameOf(object), object, oldObject: object, fieldManager };
    const rehearsal = await review(request, this.term.policy(), { ...ONLY_STAMPS, cluster: view });
    if (unsynced) throw unsynced;
    const [failure] = rehearsal.failures;
    if (failure) throw failure.error;
    return rehearsal;
  }

  /** The core has no clock, so the back-off between requests for an owed upgrade is kept here. */
  private mustWait(release: JsonObject, due: Review, { key, comeBackAfter }: Turn): boolean {
    // The time stands while the release is briefly busy, or a short interval would put the request off for ever.
    if (!debtOf(release)) this.askAgainAt.delete(key);
    const next = debtOf(due.object);
    const changes = changesOf(due).filter(({ isBaseline }) => !isBaseline);
    const onlyAsksAgain = changes.length === 1 && changes[0]?.stamp === owedUpgrade.id;
    if (!next || !onlyAsksAgain) return false;
    const at = this.askAgainAt.get(key) ?? performance.now() + delayBefore(next);
    this.askAgainAt.set(key, at);
    const wait = at - performance.now();
    if (wait > 0) comeBackAfter(wait);
    return wait > 0;
  }
}

function onlyTakesBaseline(due: Review): boolean {
  const changes = changesOf(due);
  return changes.length > 0 && changes.every(({ isBaseline }) => isBaseline);
}

function delayBefore({ retries, failures }: Debt): number {
  if (retries > 0) return backoff(retries - 1, ASK_AGAIN);
  return failures ? backoff(failures - 1, RETRY) : 0;
}
