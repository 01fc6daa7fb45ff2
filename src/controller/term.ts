import type { Logger } from 'pino';
import type { ObjectId, Resources } from '../kube/resources.js';
import type { Policy } from '../model/policy.js';
import type { Metrics } from '../observe/metrics.js';
import type { JsonObject } from '../syntax/json.js';
import type { Events } from './events.js';

/** What the parts of the controller share for as long as this replica leads. */
export interface Term {
  readonly signal: AbortSignal;
  readonly resources: Resources;
  readonly policy: () => Policy;
  readonly events: Events;
  readonly log: Logger;
  readonly metrics: Metrics;
}

/** One turn of one object in the queue. */
export interface Turn {
  readonly key: string;
  /** From the cache. A later change to that object gives this one another turn. */
  readonly read: (...id: ObjectId) => JsonObject | undefined;
  readonly comeBackAfter: (delayMs: number) => void;
  readonly comeBackWhenIdle: () => void;
  /** The leader had nothing else to do. */
  readonly isSpare: boolean;
}
