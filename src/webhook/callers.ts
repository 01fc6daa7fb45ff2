import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { annotationOf } from '../flux/metadata.js';
import type { ApiClient } from '../kube/api-client.js';
import { ageOf, asLease, leasePath } from '../kube/lease.js';
import { ProblemLog } from '../observe/problem-log.js';
import { WebhookToken } from './token.js';

/** On the Lease. It equals `renewTime` when the last leader was a replica that takes the token. */
export const TAKES_TOKEN = 'fluxgate.dev/takes-token';

const LOOK_INTERVAL_MS = 1000;

export interface CallerOptions {
  readonly client: ApiClient;
  readonly namespace: string;
  /** Of the Lease and the webhook configuration. */
  readonly name: string;
  readonly log: Logger;
}

/**
 * Who may have a write stamped, which reads and writes the cluster: a caller with the token.
 *
 * In a rolling update from replicas that take no token, each of a write's calls may reach either sort, and only
 * `/mutate` is known to both. So that route stamps until they are gone. One of them holds the Lease for as long as any
 * runs, provided that this replica does not contend for it.
 */
export class Callers {
  readonly token: WebhookToken;
  readonly firstAttempt: Promise<unknown>;
  /** Resolves when no replica that takes no token is left. */
  readonly handedOver: Promise<void>;
  private handover: 'unknown' | 'under-way' | 'done' = 'unknown';

  constructor(private readonly options: CallerOptions) {
    const { client, name, log } = options;
    this.token = new WebhookToken(client, name, log);
    const problems = new ProblemLog(log, 'reading the Lease');
    const look = (): Promise<void> => this.look().catch((error: unknown) => problems.failed(error));
    const firstLook = look();
    this.firstAttempt = Promise.all([this.token.firstAttempt, firstLook]);
    this.handedOver = firstLook.then(async () => {
      while (this.handover !== 'done') await sleep(LOOK_INTERVAL_MS, undefined, { ref: false }).then(look);
    });
  }

  needToken(): boolean {
    return this.token.isInUse && this.handover !== 'under-way';
  }

  problem(): string | undefined {
    return this.handover === 'unknown' ? 'the Lease has not been read yet' : this.token.problem();
  }

  private async look(): Promise<void> {
    const { client, namespace, name, log } = this.options;
    const lease = await client.find(leasePath(namespace, name));
    const { renewTime, leaseDurationSeconds = 0 } = asLease(lease).spec;
    // A released Lease counts too: another replica is about to take it, or the last one is still draining.
    const isLive = ageOf(lease) <= leaseDurationSeconds * 1000;
    const handover = isLive && annotationOf(lease, TAKES_TOKEN) !== renewTime ? 'under-way' : 'done';
    if (handover === this.handover) return;
    this.handover = handover;
    if (handover === 'done') log.info('stamping only for callers with the token');
    else log.warn('stamping for any caller while replicas that take no token are running');
  }
}
