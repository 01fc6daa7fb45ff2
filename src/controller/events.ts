import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { type ApiClient, hasCode } from '../kube/api-client.js';
import { uidOf } from '../kube/objects.js';
import { ProblemLog } from '../observe/problem-log.js';
import { shortHash } from '../syntax/digest.js';
import type { JsonObject } from '../syntax/json.js';
import type { Alerts } from './alerts.js';
import { WorkQueue } from './work-queue.js';

export interface Notice {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  /** Tells this occasion from another with the same message. */
  readonly occasion?: string;
}

// Both bound the memory when the API server takes no Events.
const MAX_PENDING = 20_000;
const MAX_REMEMBERED = 50_000;
const MAX_MESSAGE_LENGTH = 1024;

/** Stores each notice as one Event. The name is derived from the notice, so a new leader does not repeat it. */
export class Events {
  private readonly pending = new Map<string, JsonObject>();
  private readonly sent = new LRUCache<string, true>({ max: MAX_REMEMBERED });
  private readonly queue: WorkQueue;

  constructor(
    client: ApiClient,
    log: Logger,
    signal: AbortSignal,
    private readonly alerts?: Alerts,
  ) {
    const problems = new ProblemLog(log, 'storing an Event');
    const work = async (id: string): Promise<void> => {
      const body = this.pending.get(id);
      if (!body) return;
      try {
        await client.call('POST', `/api/v1/namespaces/${namespaceOf(body)}/events`, { body });
        problems.succeeded();
      } catch (error) {
        // A retry does not help with a namespace that is being deleted, or with missing rights.
        if (!hasCode(error, 403, 404, 409, 422)) throw error;
        if (error.code !== 409) problems.failed(error);
      }
      this.pending.delete(id);
    };
    this.queue = new WorkQueue({ concurrency: 2, signal, work, onError: (_, error) => problems.failed(error) });
  }

  record(object: JsonObject, { type, reason, message, occasion }: Notice): void {
    const name = nameOf(object);
    const namespace = namespaceOf(object);
    const uid = uidOf(object);
    const id = shortHash(uid, reason, message, occasion);
    const now = new Date().toISOString();
    const involvedObject = { apiVersion: object.apiVersion, kind: object.kind, namespace, name, uid };
    const text = message.slice(0, MAX_MESSAGE_LENGTH);
    this.alerts?.send({ id, involvedObject, type, reason, message: text, timestamp: now });

    if (this.sent.get(id) || this.pending.size >= MAX_PENDING) return;
    this.sent.set(id, true);
    this.pending.set(id, {
      metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${id}`, namespace },
      involvedObject,
      type,
      reason,
      message: text,
      source: { component: 'fluxgate' },
      reportingComponent: 'fluxgate',
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    });
    this.queue.add(id);
  }
}
