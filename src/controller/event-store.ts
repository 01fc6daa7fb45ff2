import type { Logger } from 'pino';
import { type ApiClient, hasCode } from '../kube/api-client.js';
import { ProblemLog } from '../observe/problem-log.js';
import { type JsonObject, stringAt } from '../syntax/json.js';
import { WorkQueue } from './work-queue.js';

/** A notice, at the time that it is told. */
export interface Event {
  /** The same for every leader, and for every time that the notice comes about. */
  readonly id: string;
  /** Stands for this one time. */
  readonly token: string;
  readonly involvedObject: JsonObject;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  readonly timestamp: string;
}

// Bounds the memory when the API server takes no Events.
const MAX_PENDING = 20_000;

/** Stores Kubernetes Events. One is named after its id, so that a new leader does not repeat it. */
export class EventStore {
  private readonly pending = new Map<string, { event: Event; isNews: boolean }>();
  private readonly problems: ProblemLog;
  private readonly queue: WorkQueue;

  constructor(
    private readonly client: ApiClient,
    log: Logger,
    signal: AbortSignal,
  ) {
    this.problems = new ProblemLog(log, 'storing an Event');
    this.queue = new WorkQueue({
      concurrency: 2,
      signal,
      work: (token) => this.store(token),
      onError: (_, error) => this.problems.failed(error),
    });
  }

  /** With `isNews`, a stored Event of the same id is from an earlier time, and this one is stored beside it. */
  add(event: Event, isNews: boolean): void {
    if (this.pending.size >= MAX_PENDING) return;
    this.pending.set(event.token, { event, isNews });
    this.queue.add(event.token);
  }

  private async store(token: string): Promise<void> {
    const { event, isNews } = this.pending.get(token) ?? {};
    if (!event) return;
    const outcome = await this.create(event, event.id);
    if (outcome === 'taken' && isNews) await this.create(event, token);
    this.pending.delete(token);
  }

  private async create(event: Event, suffix: string): Promise<'taken' | 'done'> {
    const { involvedObject, type, reason, message, timestamp } = event;
    const namespace = stringAt(involvedObject, 'namespace') ?? '';
    const prefix = (stringAt(involvedObject, 'name') ?? '').slice(0, 200).replace(/[.-]+$/, '');
    const body = {
      metadata: { name: `${prefix}.${suffix}`, namespace },
      involvedObject,
      type,
      reason,
      message,
      source: { component: 'fluxgate' },
      reportingComponent: 'fluxgate',
      firstTimestamp: timestamp,
      lastTimestamp: timestamp,
      count: 1,
    };
    try {
      await this.client.call('POST', `/api/v1/namespaces/${namespace}/events`, { body });
      this.problems.succeeded();
    } catch (error) {
      // A retry does not help with a namespace that is being deleted, or with missing rights.
      if (!hasCode(error, 403, 404, 409, 422)) throw error;
      if (error.code === 409) return 'taken';
      this.problems.failed(error);
    }
    return 'done';
  }
}
