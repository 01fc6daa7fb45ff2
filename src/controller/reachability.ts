import { REVIEWED } from '../flux/kinds.js';
import { listOf, map, shape, text } from '../flux/view.js';
import { hasCode } from '../kube/api-client.js';
import { pause } from '../kube/backoff.js';
import { formatUnreached, UNREACHED } from '../kube/lease.js';
import { configurationPath } from '../kube/webhook-configurations.js';
import { type Phase, PHASES, PROBE, probeWarning } from '../model/probe.js';
import { ProblemLog } from '../observe/problem-log.js';
import type { JsonObject } from '../syntax/json.js';
import type { Term } from './term.js';

// One miss may be a replica that is stopping. These times let two in a row be known within a minute.
const INTERVAL_MS = 10_000;
const AFTER_MISS_MS = 5000;
const TIMEOUT_S = 20;

const FAILED_CLOSED = /failed calling webhook "[^"]*\.fluxgate\.dev"/;
const SPEC = { url: 'https://fluxgate.invalid/probe', interval: '1h', suspend: true };

const entry = shape({ namespaceSelector: map, objectSelector: map, rules: listOf(shape({ resources: listOf(text) })) });
const asConfiguration = shape({ webhooks: listOf(entry) }).view;

/** A phase is absent when the probe cannot tell. */
type Reached = Map<Phase, boolean>;

/** Whether the API server reaches the webhooks. They fail open, so nothing else tells. */
export class Reachability {
  private known?: { reached: Reached; at: Date };

  /** `name` is that of the webhook configurations. */
  constructor(
    private readonly term: Pick<Term, 'signal' | 'resources' | 'log' | 'metrics'>,
    private readonly place: { readonly namespace: string; readonly name: string },
  ) {
    void this.run();
  }

  /** For the Lease, where `status` reads it. The last leader's note stands until this one knows better. */
  annotations(): JsonObject {
    if (!this.known) return {};
    return { [UNREACHED]: formatUnreached(missed(this.known.reached), this.known.at) };
  }

  private async run(): Promise<void> {
    const { signal, log, metrics } = this.term;
    const problems = new ProblemLog(log, 'probing the webhooks');
    signal.addEventListener('abort', () => metrics.reachable.reset());
    let missedBefore = false;
    while (!signal.aborted) {
      const reached = await this.probe(problems);
      if (signal.aborted) return;
      const missedNow = missed(reached).length > 0;
      if (missedBefore || !missedNow) this.report(reached);
      missedBefore = missedNow;
      await pause(missedNow ? AFTER_MISS_MS : INTERVAL_MS, signal);
    }
  }

  private report(reached: Reached): void {
    const { log, metrics } = this.term;
    const phases = missed(reached);
    const isNews = phases.join() !== missed(this.known?.reached).join();
    if (isNews && phases.length > 0) log.error({ phases }, 'the API server does not reach the webhook');
    this.known = { reached, at: new Date() };
    metrics.reachable.reset();
    for (const [phase, isReached] of reached) metrics.reachable.set({ phase }, Number(isReached));
  }

  private async probe(problems: ProblemLog): Promise<Reached> {
    let warnings = '';
    let wasDue = true;
    try {
      await this.dryRun((header) => (warnings = header));
      problems.succeeded();
    } catch (error) {
      // Any other refusal may have come before the webhooks' turn.
      wasDue = hasCode(error, 504) || FAILED_CLOSED.test(String(error));
      if (!wasDue && !this.term.signal.aborted) problems.failed(error);
    }
    const reached: Reached = new Map();
    for (const phase of PHASES) {
      if (warnings.includes(probeWarning(phase))) reached.set(phase, true);
      else if (wasDue && !(await this.mayLeaveOutProbe(phase))) reached.set(phase, false);
    }
    return reached;
  }

  /** An apply, since the right to create by one can be limited to a name. */
  private async dryRun(onWarning: (header: string) => void): Promise<void> {
    const { resources } = this.term;
    const { namespace } = this.place;
    const name = `${this.place.name}-probe`;
    const id = ['GitRepository', namespace, name] as const;
    const signal = AbortSignal.timeout((TIMEOUT_S + 2) * 1000);
    await resources.apply(id, SPEC, {
      query: { dryRun: 'All', fieldManager: PROBE, force: 'true', timeout: `${TIMEOUT_S}s` },
      signal,
      onWarning,
    });
  }

  /** The chart's entries never do, but others have written or edited some. */
  private async mayLeaveOutProbe(phase: Phase): Promise<boolean> {
    const path = configurationPath(phase === 'mutate' ? 'mutating' : 'validating', this.place.name);
    const configuration = await this.term.resources.client.find(path).catch(() => undefined);
    if (!configuration) return false;
    return !asConfiguration(configuration).webhooks.some(({ namespaceSelector, objectSelector, rules }) => {
      const selects = Object.keys({ ...namespaceSelector, ...objectSelector }).length > 0;
      const plurals = rules.flatMap(({ resources }) => resources);
      return !selects && (plurals.includes(REVIEWED.GitRepository.plural) || plurals.includes('*'));
    });
  }
}

function missed(reached: Reached | undefined): Phase[] {
  return PHASES.filter((phase) => reached?.get(phase) === false);
}
