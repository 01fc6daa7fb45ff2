import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { asObject } from '../flux/views/common.js';
import { ProblemLog } from '../observe/problem-log.js';
import { type JsonObject, objectAt } from '../syntax/json.js';
import { type ApiClient, hasCode } from './api-client.js';
import { pause } from './backoff.js';
import { asLease, leasePath } from './lease.js';
import { resourceVersionOf } from './objects.js';

export interface ElectionOptions {
  readonly client: ApiClient;
  readonly namespace: string;
  readonly name: string;
  readonly durationMs: number;
  readonly log: Logger;
  /** Called at the start of each term; the signal ends it. */
  readonly lead: (signal: AbortSignal) => void;
  /** Stored in the Lease with each renewal. One that is undefined is removed. */
  readonly annotations?: (renewTime: string) => JsonObject;
}

/** One leader by a Lease. Expiry goes by this process's own clock, so the replicas' clocks need not agree. */
export class LeaderElection {
  private readonly identity = `${hostname()}_${randomUUID()}`;
  private readonly stopping = new AbortController();
  private readonly collection: string;
  private readonly finished: Promise<void>;
  private term?: { ending: AbortController; deadline: NodeJS.Timeout };
  private observed?: { version: string | undefined; at: number };

  constructor(private readonly options: ElectionOptions) {
    this.collection = leasePath(options.namespace);
    this.finished = this.run();
  }

  /** Releases the Lease, so that another replica need not wait for it to expire. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.finished;
    this.endTerm();
    const signal = AbortSignal.timeout(2000);
    try {
      const lease = await this.read(signal);
      if (asLease(lease).spec.holderIdentity === this.identity)
        await this.write(lease, { holderIdentity: undefined }, signal);
    } catch (error) {
      this.options.log.warn({ reason: (error as Error).message }, 'could not release the Lease');
    }
  }

  private async run(): Promise<void> {
    const { durationMs, log } = this.options;
    const { signal } = this.stopping;
    const problems = new ProblemLog(log, 'holding or following the Lease');
    while (!signal.aborted) {
      try {
        await this.contend(AbortSignal.timeout(Math.max(Math.ceil(durationMs / 3), 1000)));
        problems.succeeded();
      } catch (error) {
        if (!hasCode(error, 409)) problems.failed(error);
      }
      await pause(durationMs / (this.term ? 5 : 10), signal);
    }
  }

  private async contend(signal: AbortSignal): Promise<void> {
    const { durationMs } = this.options;
    const lease = await this.read(signal);
    const { holderIdentity, leaseDurationSeconds = 0, leaseTransitions = -1 } = asLease(lease).spec;
    const ours = holderIdentity === this.identity;
    if (holderIdentity && !ours) {
      this.endTerm();
      if (this.unchangedForMs(lease) <= leaseDurationSeconds * 1000) return;
    }
    // The API wants microseconds.
    const now = new Date().toISOString().replace('Z', '000Z');
    const takeover = { acquireTime: now, leaseTransitions: leaseTransitions + 1 };
    const spec = { holderIdentity: this.identity, leaseDurationSeconds: Math.ceil(durationMs / 1000), renewTime: now };
    const sent = performance.now();
    await this.write(lease, ours ? spec : { ...spec, ...takeover }, signal, this.options.annotations?.(now));
    // Steps down a little before anyone else may take over.
    this.extendTerm(durationMs * 0.8 - (performance.now() - sent));
  }

  private unchangedForMs(lease: JsonObject | undefined): number {
    const version = resourceVersionOf(lease);
    if (!this.observed || this.observed.version !== version) this.observed = { version, at: performance.now() };
    return performance.now() - this.observed.at;
  }

  private extendTerm(forMs: number): void {
    const running = this.term?.ending;
    clearTimeout(this.term?.deadline);
    this.term = { ending: running ?? new AbortController(), deadline: setTimeout(() => this.endTerm(), forMs) };
    if (running) return;
    this.options.log.info('leading');
    this.options.lead(this.term.ending.signal);
  }

  private endTerm(): void {
    if (!this.term) return;
    clearTimeout(this.term.deadline);
    this.term.ending.abort();
    this.term = undefined;
    this.options.log.info('no longer leading');
  }

  private read(signal: AbortSignal): Promise<JsonObject | undefined> {
    return this.options.client.find(`${this.collection}/${this.options.name}`, { signal });
  }

  // Both calls answer 409 when another replica was first.
  private write(
    lease: JsonObject | undefined,
    spec: JsonObject,
    signal: AbortSignal,
    notes?: JsonObject,
  ): Promise<JsonObject> {
    const { client, name } = this.options;
    const annotations = { ...asObject(lease).metadata.annotations, ...notes };
    const metadata = { ...objectAt(lease, 'metadata'), name, annotations };
    const body = { ...lease, metadata, spec: { ...objectAt(lease, 'spec'), ...spec } };
    if (!lease) return client.call('POST', this.collection, { body, signal });
    return client.call('PUT', `${this.collection}/${name}`, { body, signal });
  }
}
