import type { Logger } from 'pino';
import { splitApiVersion } from '../flux/kinds.js';
import { asObject } from '../flux/views/common.js';
import { backoff, pause } from '../kube/backoff.js';
import type { Metrics } from '../observe/metrics.js';
import { ProblemLog } from '../observe/problem-log.js';
import type { JsonObject } from '../syntax/json.js';
import type { AlertRecord } from './alert-record.js';
import type { Event } from './event-store.js';

export interface AlertOptions {
  readonly address: URL;
  readonly record: AlertRecord;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly signal: AbortSignal;
}

// At most about 7 MB, while the notification-controller is away.
export const MAX_QUEUED = 5000;
// The notification-controller gives itself as long for one event.
const TIMEOUT_MS = 15_000;
const RETRY = { firstMs: 500, maxMs: 10_000 };
// Its answer to an event that it has had in the last minutes, as after an answer that was lost.
const DUPLICATE = 429;
// These are about the one event, so trying it again would only hold up the others.
const REFUSED = [400, 413, 422];

/** Posts Events to Flux's notification-controller, one at a time and in order. Nothing waits for it. */
export class Alerts {
  private readonly problems: ProblemLog;
  private draining = false;

  constructor(private readonly options: AlertOptions) {
    this.problems = new ProblemLog(options.log, 'sending an alert');
    void this.withRecord(() => void this.drain());
  }

  /** For a notice that this leader saw come about. */
  send(alert: Event): void {
    void this.withRecord((record) => {
      record.claim(alert);
      this.enqueue(alert);
    });
  }

  /** For a notice that stood at the first look. Resolves to whether it is certain that no leader has told it. */
  sendIfUntold(alert: Event, mayBeOld: boolean): Promise<boolean> {
    return this.withRecord((record) => {
      if (record.claim(alert)) return false;
      if (record.isWhole || !mayBeOld) this.enqueue(alert);
      return record.isWhole;
    });
  }

  /** The notice no longer stands. Its alert is still owed. */
  end(id: string): void {
    void this.withRecord((record) => record.forget(id));
  }

  endUnclaimed(): void {
    void this.withRecord((record) => record.forgetUnclaimed());
  }

  /** The calls keep their order. */
  private withRecord<Result>(use: (record: AlertRecord) => Result): Promise<Result> {
    const { record } = this.options;
    return record.loaded.then(() => use(record));
  }

  private enqueue(alert: Event): void {
    const { record } = this.options;
    // After a long outage, the latest news is worth more than the oldest, which is left to the next leader.
    const [oldest] = record.owed.values();
    if (oldest && record.owed.size >= MAX_QUEUED) {
      record.settle(oldest);
      record.forget(oldest.id);
      this.count('dropped');
    }
    record.owe(alert);
    void this.drain();
  }

  private async drain(): Promise<void> {
    const { record, signal } = this.options;
    if (this.draining) return;
    this.draining = true;
    for (const alert of record.owed.values()) {
      await this.deliver(alert);
      if (signal.aborted) return;
      record.settle(alert);
    }
    this.draining = false;
  }

  private async deliver(alert: Event): Promise<void> {
    const { record, signal, log } = this.options;
    for (let failures = 0; !signal.aborted && record.owed.has(alert.token); failures += 1) {
      try {
        const status = await this.post(alert);
        if (REFUSED.includes(status)) {
          log.warn({ status, event: alert.reason }, 'an alert was refused');
          return this.count('dropped');
        }
        if (status >= 300 && status !== DUPLICATE) throw new Error(`the answer has status ${status}`);
        this.problems.succeeded();
        return this.count('sent');
      } catch (error) {
        // All that `fetch` says itself is "fetch failed".
        this.problems.failed((error as Error).cause ?? error);
        this.count('failed');
        await pause(backoff(failures, RETRY), signal);
      }
    }
  }

  private async post(alert: Event): Promise<number> {
    const response = await fetch(this.options.address, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(fluxEventOf(alert)),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.status;
  }

  private count(result: 'sent' | 'failed' | 'dropped'): void {
    this.options.metrics.alerts.inc({ result });
  }
}

/** It has no `revision`, with which a Git provider would mark that commit as failed. */
function fluxEventOf({ token, involvedObject, type, reason, message, timestamp }: Event): JsonObject {
  const { group } = splitApiVersion(asObject(involvedObject).apiVersion ?? '');
  return {
    involvedObject,
    severity: type === 'Warning' ? 'error' : 'info',
    timestamp,
    reason,
    message,
    // The token keeps two occasions with the same words from being taken for duplicates. No provider sees it.
    metadata: { [`${group}/token`]: token },
    reportingController: 'fluxgate',
  };
}
