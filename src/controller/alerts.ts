import type { Logger } from 'pino';
import { splitApiVersion } from '../flux/kinds.js';
import { asObject } from '../flux/views/common.js';
import { backoff, pause } from '../kube/backoff.js';
import type { Metrics } from '../observe/metrics.js';
import { ProblemLog } from '../observe/problem-log.js';
import type { JsonObject } from '../syntax/json.js';
import type { SentAlerts } from './sent-alerts.js';

/** One Event, on its way to Flux's notification-controller. */
export interface Alert {
  readonly id: string;
  readonly involvedObject: JsonObject;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  readonly timestamp: string;
}

export interface AlertOptions {
  readonly address: URL;
  readonly sent: Pick<SentAlerts, 'loaded' | 'has' | 'add'>;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly signal: AbortSignal;
}

// At most about 7 MB, while the notification-controller is away.
export const MAX_QUEUED = 5000;
// The notification-controller gives itself as long for one event.
const TIMEOUT_MS = 15_000;
const RETRY = { firstMs: 500, maxMs: 30_000 };
// Its answer to an event that it has had in the last minutes, as after an answer that was lost.
const DUPLICATE = 429;
// These are about the one event, so trying it again would only hold up the others.
const REFUSED = [400, 413, 422];

/** Posts alerts one at a time and in order. Nothing waits for it. */
export class Alerts {
  private readonly queue = new Map<string, Alert>();
  private readonly problems: ProblemLog;
  private draining = false;

  constructor(private readonly options: AlertOptions) {
    this.problems = new ProblemLog(options.log, 'sending an alert');
  }

  send(alert: Alert): void {
    if (this.queue.has(alert.id) || this.options.sent.has(alert)) return;
    // After a long outage, the latest news is worth more than the oldest.
    const [oldest = ''] = this.queue.keys();
    if (this.queue.size >= MAX_QUEUED && this.queue.delete(oldest)) this.count('dropped');
    this.queue.set(alert.id, alert);
    if (!this.draining) void this.drain();
  }

  private async drain(): Promise<void> {
    const { sent, signal } = this.options;
    this.draining = true;
    await sent.loaded;
    for (const alert of this.queue.values()) {
      if (!sent.has(alert)) await this.deliver(alert);
      if (signal.aborted) return;
      this.queue.delete(alert.id);
    }
    this.draining = false;
  }

  private async deliver(alert: Alert): Promise<void> {
    const { sent, signal, log } = this.options;
    for (let failures = 0; !signal.aborted && this.queue.has(alert.id); failures += 1) {
      try {
        const status = await this.post(alert);
        if (REFUSED.includes(status)) {
          log.warn({ status, event: alert.reason }, 'an alert was refused');
          return this.count('dropped');
        }
        if (status >= 300 && status !== DUPLICATE) throw new Error(`the answer has status ${status}`);
        this.problems.succeeded();
        sent.add(alert);
        return this.count('sent');
      } catch (error) {
        // All that `fetch` says itself is "fetch failed".
        this.problems.failed((error as Error).cause ?? error);
        this.count('failed');
        await pause(backoff(failures, RETRY), signal);
      }
    }
  }

  private async post(alert: Alert): Promise<number> {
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
function fluxEventOf({ id, involvedObject, type, reason, message, timestamp }: Alert): JsonObject {
  const { group } = splitApiVersion(asObject(involvedObject).apiVersion ?? '');
  return {
    involvedObject,
    severity: type === 'Warning' ? 'error' : 'info',
    timestamp,
    reason,
    message,
    // The token keeps two occasions with the same words from being taken for duplicates. No provider sees it.
    metadata: { [`${group}/token`]: id },
    reportingController: 'fluxgate',
  };
}
