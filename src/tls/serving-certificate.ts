import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Metrics } from '../observe/metrics.js';
import { ProblemLog } from '../observe/problem-log.js';
import { type CertificateSource, expiryOf, type KeyPair } from './certificates.js';

const REFRESH_MS = 1000;

/** Hands each new certificate to `use`. A source that fails leaves the last good one in force. */
export class ServingCertificate {
  readonly firstAttempt: Promise<void>;
  private current?: { cert: string; expires: number };

  constructor(source: CertificateSource, use: (keyPair: KeyPair) => void, log: Logger, metrics: Metrics) {
    const problems = new ProblemLog(log, 'getting the serving certificate');
    const refresh = async (): Promise<void> => {
      const keyPair = await source.refresh();
      problems.succeeded();
      if (keyPair.cert === this.current?.cert) return;
      use(keyPair);
      const expires = expiryOf(keyPair.cert);
      this.current = { cert: keyPair.cert, expires };
      metrics.certificateExpiry.set({ certificate: 'serving' }, expires / 1000);
      log.info({ expires: new Date(expires) }, 'serving a new certificate');
    };
    const attempt = (): Promise<void> => refresh().catch((error: unknown) => problems.failed(error));
    this.firstAttempt = attempt();
    void this.firstAttempt.then(async () => {
      for (;;) await sleep(REFRESH_MS, undefined, { ref: false }).then(attempt);
    });
  }

  problem(): string | undefined {
    if (!this.current) return 'there is no serving certificate yet';
    return this.current.expires < Date.now() ? 'the serving certificate has expired' : undefined;
  }
}
