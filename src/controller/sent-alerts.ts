import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { type ApiClient, hasCode, MERGE_PATCH } from '../kube/api-client.js';
import { backoff, pause } from '../kube/backoff.js';
import { DECISION_EVENTS } from '../model/decision.js';
import { ProblemLog } from '../observe/problem-log.js';
import { stringAt } from '../syntax/json.js';
import type { Alert } from './alerts.js';

export interface SentAlertsOptions {
  readonly client: ApiClient;
  /** Of the ConfigMap. */
  readonly namespace: string;
  readonly name: string;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

// An id takes 17 bytes, and a ConfigMap holds 1 MiB.
const MAX_FINDINGS = 30_000;
const MAX_DECISIONS = 5000;
// In a burst of alerts, the ConfigMap is written this often.
const SAVE_INTERVAL_MS = 2000;
const RETRY = { firstMs: 500, maxMs: 60_000 };
const FLUSH_TIMEOUT_MS = 2000;

/**
 * The ids of the alerts that were sent, kept in a ConfigMap. A new leader finds every standing fault again, and the
 * Events that would tell it which are old expire after an hour.
 */
export class SentAlerts {
  /** Resolves once `has` knows what earlier leaders sent. */
  readonly loaded: Promise<void>;
  // Apart, so that a stream of decisions does not push out the findings that still stand.
  private readonly ids = {
    findings: new LRUCache<string, true>({ max: MAX_FINDINGS }),
    decisions: new LRUCache<string, true>({ max: MAX_DECISIONS }),
  };
  private readonly collection: string;
  private readonly problems: ProblemLog;
  private added = 0;
  private saved = 0;
  private saving = false;

  constructor(private readonly options: SentAlertsOptions) {
    this.collection = `/api/v1/namespaces/${options.namespace}/configmaps`;
    this.problems = new ProblemLog(options.log, `remembering sent alerts in ConfigMap ${options.name}`);
    this.loaded = this.load();
  }

  has(alert: Alert): boolean {
    // Unlike `has`, `get` marks the id as in use.
    return this.listFor(alert).get(alert.id) ?? false;
  }

  add(alert: Alert): void {
    this.listFor(alert).set(alert.id, true);
    this.added += 1;
    if (!this.saving) void this.keepSaving();
  }

  /** For a leader that is about to exit. */
  async flush(): Promise<void> {
    if (this.saved < this.added) await this.save(AbortSignal.timeout(FLUSH_TIMEOUT_MS));
  }

  private listFor({ reason }: Alert): LRUCache<string, true> {
    return Object.hasOwn(DECISION_EVENTS, reason) ? this.ids.decisions : this.ids.findings;
  }

  private async load(): Promise<void> {
    const { client, name, signal } = this.options;
    for (let failures = 0; !signal.aborted; failures += 1) {
      try {
        const stored = await client.find(`${this.collection}/${name}`);
        for (const [key, list] of Object.entries(this.ids)) {
          for (const id of stringAt(stored, 'data', key)?.match(/\S+/g) ?? []) list.set(id, true);
        }
        return;
      } catch (error) {
        this.problems.failed(error);
        // An alert that is repeated is better than none.
        if (hasCode(error, 403)) return;
        await pause(backoff(failures, RETRY), signal);
      }
    }
  }

  private async keepSaving(): Promise<void> {
    const { signal } = this.options;
    this.saving = true;
    let failures = 0;
    while (this.saved < this.added && !signal.aborted) {
      failures = (await this.save()) ? 0 : failures + 1;
      await pause(Math.max(SAVE_INTERVAL_MS, backoff(failures, RETRY)), signal);
    }
    this.saving = false;
  }

  private async save(signal?: AbortSignal): Promise<boolean> {
    const { client, name } = this.options;
    const added = this.added;
    // Oldest first, which is the order to load them in.
    const lists = Object.entries(this.ids).map(([key, list]) => [key, [...list.rkeys()].join('\n')] as const);
    const metadata = { name, labels: { 'app.kubernetes.io/managed-by': 'fluxgate' } };
    const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: Object.fromEntries(lists) };
    try {
      await client
        .call('PATCH', `${this.collection}/${name}`, { body, contentType: MERGE_PATCH, signal })
        .catch((error: unknown) => {
          if (!hasCode(error, 404)) throw error;
          return client.call('POST', this.collection, { body, signal });
        });
    } catch (error) {
      this.problems.failed(error);
      return false;
    }
    this.problems.succeeded();
    this.saved = Math.max(this.saved, added);
    return true;
  }
}
