import { DECISIONS } from '../flux/annotations.js';
import { isValidatedOnly, KINDS } from '../flux/kinds.js';
import { annotationOf, namespaceOf } from '../flux/metadata.js';
import { generationOf } from '../flux/status.js';
import { isReviewed, type ResourceKind } from '../kube/resources.js';
import type { Finding } from '../model/finding.js';
import { isSourceKind, originOf } from '../stamps/pins/snapshot.js';
import { debtOf, givenUpDebtOf } from '../stamps/upgrades/debt.js';
import type { JsonObject } from '../syntax/json.js';
import { ChartHolds } from './chart-holds.js';
import { Dependencies } from './dependencies.js';
import { HeldValues } from './held-values.js';
import { decisionNoticesOf } from './notices.js';
import { idOf, keyOf, keyOfObject, NotSynced, ObjectCache } from './object-cache.js';
import { Restamper } from './restamper.js';
import { restoreSnapshots } from './restore-snapshots.js';
import { SnapshotKeeper } from './snapshot-keeper.js';
import { RELATED_KINDS, StoredFindings } from './stored-findings.js';
import type { Term, Turn } from './term.js';
import { WorkQueue } from './work-queue.js';

// Each write is two webhook calls and a few reads; more at once would only queue up in the API server.
const CONCURRENCY = 8;
// Objects that refer to each other arrive together, and a finding made between them would be false.
const RELATED_DELAY_MS = 5000;
const RELATED = 'related';

/** The leader's work, from the start of its term to the signal. It routes changes; its parts do the rest. */
export class Controller {
  private readonly cache: ObjectCache;
  private readonly queue: WorkQueue;
  private readonly dependencies = new Dependencies();
  private readonly findings: StoredFindings;
  private readonly restamper: Restamper;
  private readonly heldValues: HeldValues;
  private readonly snapshots: SnapshotKeeper;
  private readonly chartHolds: ChartHolds;
  private passUnderWay = false;
  private hasInspectedRelated = false;

  constructor(
    private readonly term: Term,
    times: { resync: number; snapshotGrace: number },
  ) {
    const { signal, log, metrics } = term;
    this.findings = new StoredFindings(term);
    this.heldValues = new HeldValues(term);
    this.snapshots = new SnapshotKeeper(term, times.snapshotGrace);
    this.chartHolds = new ChartHolds(term);
    this.restamper = new Restamper(term);
    this.queue = new WorkQueue({
      concurrency: CONCURRENCY,
      signal,
      work: (key, isSpare) => (key === RELATED ? this.inspectRelated() : this.reconcile(key, isSpare)),
      onError: (key, error) =>
        log.warn({ object: key, reason: (error as Error).message }, 'reconcile failed; trying again'),
      onIdle: () => {
        if (this.passUnderWay) metrics.passes.inc();
        this.passUnderWay = false;
        if (this.hasInspectedRelated && this.cache.isAllSynced()) term.events.allReported();
      },
    });
    this.cache = new ObjectCache(term, {
      onObject: (kind, object) => isReviewed(kind) && this.findings.inspect(kind, object),
      onChange: (kind, previous, current) => this.route(kind, previous, current),
      onSynced: (kind) => {
        log.info({ kind }, 'listed');
        for (const reader of this.dependencies.readersOf(kind)) this.queue.add(reader);
        this.pass([kind]);
      },
    });
    this.watch();

    const resync = setInterval(() => this.pass(), times.resync);
    metrics.reportOnScrape(() => this.measure());
    signal.addEventListener('abort', () => {
      clearInterval(resync);
      metrics.reportOnScrape(undefined);
    });
  }

  /** The rules see whole objects only as they arrive, so a new policy needs them all again. */
  policyChanged(): void {
    this.cache.relist();
    this.watch();
    this.pass();
  }

  private watch(): void {
    const { stamps, pinSecrets } = this.term.policy();
    for (const kind of RELATED_KINDS) this.cache.watch(kind);
    if (stamps.pinValues) this.cache.watch('ConfigMap');
    if (stamps.pinValues && pinSecrets) this.cache.watch('Secret');
  }

  private pass(kinds: readonly ResourceKind[] = [...KINDS, 'ConfigMap', 'Secret']): void {
    this.passUnderWay = true;
    for (const kind of kinds) {
      for (const object of this.cache.all(kind)) if (hasWork(kind, object)) this.queue.add(keyOfObject(kind, object));
    }
    this.queue.addAfter(RELATED, RELATED_DELAY_MS);
  }

  private route(kind: ResourceKind, previous: JsonObject | undefined, current: JsonObject | undefined): void {
    const key = keyOfObject(kind, current ?? previous ?? {});
    // A pass follows the first list.
    const listed = this.cache.isSynced(kind);
    if (listed && (hasWork(kind, previous) || hasWork(kind, current))) this.queue.add(key);
    for (const reader of this.dependencies.readersOf(key)) this.queue.add(reader);
    const specChanged = RELATED_KINDS.includes(kind) && generationOf(previous) !== generationOf(current);
    if (specChanged) this.queue.addAfter(RELATED, RELATED_DELAY_MS);
    if (kind === 'GitRepository') this.restamper.noteRepository(key, previous, current);
    const charts = kind === 'HelmRelease' ? this.chartHolds.noteRelease(key, previous, current) : [];
    for (const chart of charts) this.queue.add(chart);

    if (!current) {
      this.findings.forget(key);
      this.term.events.forget(key);
      return;
    }
    const decided = !previous || annotationOf(previous, DECISIONS) !== annotationOf(current, DECISIONS);
    if (decided && isReviewed(kind)) this.term.events.report(key, 'decisions', current, decisionNoticesOf(current));
  }

  private async reconcile(key: string, isSpare: boolean): Promise<void> {
    this.dependencies.forget(key);
    const turn: Turn = {
      key,
      read: (...id) => {
        this.dependencies.add(key, keyOf(...id));
        return this.cache.get(...id);
      },
      comeBackAfter: (delayMs) => this.queue.addAfter(key, delayMs),
      comeBackWhenIdle: () => this.queue.addWhenIdle(key),
      isSpare,
    };
    try {
      await this.dispatch(turn);
    } catch (error) {
      if (!(error instanceof NotSynced)) throw error;
      // It depends on a whole kind, and comes back when that has been listed.
      if (this.cache.isSynced(error.kind)) this.queue.add(key);
      else this.dependencies.add(key, error.kind);
    }
  }

  private async dispatch(turn: Turn): Promise<void> {
    const [kind, namespace, name] = idOf(turn.key);
    const object = this.cache.get(kind, namespace, name);
    if (!object) {
      const parts = [this.restamper, this.heldValues, this.snapshots, this.chartHolds, this.term.events];
      for (const part of parts) part.forget(turn.key);
      return;
    }
    if (isSourceKind(kind) && this.term.policy().stamps.pinValues) await this.snapshots.run(kind, object, turn);
    if (!isReviewed(kind)) return;

    const report = (findings: readonly Finding[]): void => this.findings.report('stamps', kind, object, findings);
    try {
      await this.restamper.run(kind, object, turn, report);
    } finally {
      // A stamp that does not take must not keep a chart waiting.
      if (kind === 'HelmChart' && this.term.policy().stamps.pinValues)
        await this.chartHolds.run(object, turn, this.cache);
    }
    if (kind !== 'HelmRelease') return;
    await restoreSnapshots(this.term, object, turn);
    await this.heldValues.run(object, turn);
  }

  private async inspectRelated(): Promise<void> {
    if (!RELATED_KINDS.every((kind) => this.cache.isSynced(kind))) return;
    await this.findings.inspectRelated(this.cache);
    this.hasInspectedRelated = true;
  }

  private measure(): void {
    const { metrics } = this.term;
    metrics.leader.set(1);
    metrics.queueDepth.set(this.queue.depth);
    for (const labels of this.findings.findings()) metrics.objectFindings.inc(labels);
    for (const key of this.heldValues.releases) metrics.heldBack.inc({ namespace: idOf(key)[1] });
    for (const release of this.cache.all('HelmRelease')) {
      if (debtOf(release)) metrics.upgradesOwed.inc({ namespace: namespaceOf(release) });
      if (givenUpDebtOf(release)) metrics.upgradesFailed.inc({ namespace: namespaceOf(release) });
    }
  }
}

function hasWork(kind: ResourceKind, object: JsonObject | undefined): boolean {
  if (!object) return false;
  return isSourceKind(kind) ? originOf(kind, object) !== undefined : isReviewed(kind) && !isValidatedOnly(kind);
}
