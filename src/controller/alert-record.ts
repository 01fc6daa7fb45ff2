import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type ApiClient, hasCode, MERGE_PATCH } from '../kube/api-client.js';
import { backoff, pause } from '../kube/backoff.js';
import { ProblemLog } from '../observe/problem-log.js';
import { type AlertLists, formatAlertLists, MAX_TOLD, readAlertLists } from './alert-format.js';
import type { Event } from './event-store.js';
import { isDecision } from './notices.js';

export interface AlertRecordOptions {
  readonly client: ApiClient;
  /** Of the ConfigMap. */
  readonly namespace: string;
  readonly name: string;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

// In a burst of alerts, the ConfigMap is written this often.
const SAVE_INTERVAL_MS = 2000;
const RETRY = { firstMs: 500, maxMs: 60_000 };
const FLUSH_TIMEOUT_MS = 2000;

/**
 * What was told and what is owed, kept in a ConfigMap for the next leader. That one finds every standing notice again,
 * and the Events that would tell it which are old expire after an hour. Use it only once it is `loaded`.
 */
export class AlertRecord {
  readonly loaded: Promise<void>;
  /** Whether an earlier leader left a whole record, so that what it lacks is untold. */
  isWhole = false;
  private lists: AlertLists = readAlertLists(undefined);
  /** Told by earlier leaders, and not yet seen to stand. */
  private unclaimed = new Set<string>();
  private readonly collection: string;
  private readonly problems: ProblemLog;
  private changes = 0;
  private saved = 0;
  private saving = false;

  constructor(private readonly options: AlertRecordOptions) {
    this.collection = `/api/v1/namespaces/${options.namespace}/configmaps`;
    this.problems = new ProblemLog(options.log, `remembering alerts in ConfigMap ${options.name}`);
    this.loaded = this.load();
  }

  /** Oldest first, by token. */
  get owed(): ReadonlyMap<string, Event> {
    return this.lists.owed;
  }

  /** Notes that a notice stands and is told, and returns whether it was told before. */
  claim({ id, reason }: Event): boolean {
    const { told } = this.lists;
    this.unclaimed.delete(id);
    if (told.has(id)) return true;
    // Nothing makes room, or each new leader would push out what it is about to find.
    if (told.size >= MAX_TOLD) return false;
    told.set(id, isDecision(reason) ? 'decisions' : 'findings');
    this.changed();
    return false;
  }

  forget(id: string): void {
    if (this.lists.told.delete(id)) this.changed();
  }

  forgetUnclaimed(): void {
    for (const id of this.unclaimed) this.forget(id);
    this.unclaimed.clear();
  }

  owe(event: Event): void {
    this.lists.owed.set(event.token, event);
    this.changed();
  }

  settle({ token }: Event): void {
    if (this.lists.owed.delete(token)) this.changed();
  }

  /** For a leader that is about to exit. */
  async flush(): Promise<void> {
    if (this.saved < this.changes) await this.save(AbortSignal.timeout(FLUSH_TIMEOUT_MS));
  }

  private changed(): void {
    this.changes += 1;
    if (!this.saving) void this.keepSaving();
  }

  private async load(): Promise<void> {
    const { client, name, signal } = this.options;
    for (let failures = 0; !signal.aborted; failures += 1) {
      try {
        const stored = await client.find(`${this.collection}/${name}`);
        this.lists = readAlertLists(stored);
        this.unclaimed = new Set(this.lists.told.keys());
        this.isWhole = stored !== undefined && this.lists.told.size < MAX_TOLD;
        // Even an empty record tells the next leader that a decision which it lacks is new.
        if (!stored) this.changed();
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
    // A notice is claimed and owed in one step, and a record with only the first would lose its alert.
    await yieldToEventLoop();
    while (this.saved < this.changes && !signal.aborted) {
      failures = (await this.save()) ? 0 : failures + 1;
      await pause(Math.max(SAVE_INTERVAL_MS, backoff(failures, RETRY)), signal);
    }
    this.saving = false;
  }

  private async save(signal?: AbortSignal): Promise<boolean> {
    const { client, name } = this.options;
    const changes = this.changes;
    const metadata = { name, labels: { 'app.kubernetes.io/managed-by': 'fluxgate' } };
    const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: formatAlertLists(this.lists) };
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
    this.saved = Math.max(this.saved, changes);
    return true;
  }
}
