import { randomBytes, timingSafeEqual } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { listOf, shape, text } from '../flux/view.js';
import { type ApiClient, hasCode } from '../kube/api-client.js';
import { configurationPath, patchClientConfigs } from '../kube/webhook-configurations.js';
import { ProblemLog } from '../observe/problem-log.js';

const SYNC_INTERVAL_MS = 1000;
const TOKEN_PATH = /^\/mutate\/([0-9a-f]{48})$/;

const webhook = shape({ name: text, failurePolicy: text, clientConfig: shape({ service: shape({ path: text }) }) });
const asConfiguration = shape({ webhooks: listOf(webhook) }).view;

/**
 * The secret by which the API server is known: the end of the path that it calls. The mutating webhook configuration
 * is its only store. Every replica runs all of this: the write is conditional, so of two that race one reads again.
 */
export class WebhookToken {
  readonly firstAttempt: Promise<void>;
  /** False while the configuration is one from before the token, as after a rollback: it stamps at `/mutate`. */
  isInUse = true;
  private token?: Buffer;
  private hasRead = false;

  constructor(
    private readonly client: ApiClient,
    private readonly name: string,
    private readonly log: Logger,
  ) {
    const problems = new ProblemLog(log, "maintaining the webhook's token");
    const attempt = async (): Promise<void> => {
      try {
        await this.sync();
        this.hasRead = true;
        problems.succeeded();
      } catch (error) {
        if (!hasCode(error, 409)) problems.failed(error);
      }
    };
    this.firstAttempt = attempt();
    void this.firstAttempt.then(async () => {
      for (;;) await sleep(SYNC_INTERVAL_MS, undefined, { ref: false }).then(attempt);
    });
  }

  matches(given: string): boolean {
    const bytes = Buffer.from(given);
    return bytes.length === this.token?.length && timingSafeEqual(bytes, this.token);
  }

  problem(): string | undefined {
    return this.hasRead ? undefined : "the webhook's token has not been read yet";
  }

  private async sync(): Promise<void> {
    const path = configurationPath('mutating', this.name);
    const configuration = await this.client.find(path);
    // When a call fails closed, the API server shows the writer its URL. So such an entry never holds the token.
    const entries = asConfiguration(configuration).webhooks.filter(({ failurePolicy }) => failurePolicy === 'Ignore');
    const stored = entries.map(({ clientConfig }) => TOKEN_PATH.exec(clientConfig.service.path ?? '')?.[1]);
    const token = stored.find(Boolean) ?? randomBytes(24).toString('hex');

    // A path that is set belongs to whoever applied it, whose next apply would meet a conflict.
    const empty = entries.filter(({ clientConfig }) => clientConfig.service.path === undefined);
    if (empty.length > 0) {
      await patchClientConfigs(this.client, path, configuration, empty, { service: { path: `/mutate/${token}` } });
      this.log.info("wrote the webhook's token");
    }
    this.isInUse = entries.every(({ clientConfig }) => clientConfig.service.path !== '/mutate');
    this.token = Buffer.from(token);
  }
}
