import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { destination, pino } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { watchPolicy } from '../../engine/policy/watch.js';
import { loadContext } from '../../kube/kubeconfig.js';
import { podContext } from '../../kube/pod.js';
import { createHealthServer } from '../../observe/health.js';
import { Metrics } from '../../observe/metrics.js';
import { certDirSource } from '../../tls/cert-dir.js';
import { ServingCertificate } from '../../tls/serving-certificate.js';
import { Reviewer } from '../../webhook/reviewer.js';
import { createWebhookServer } from '../../webhook/server.js';
import type { ClusterOptions, ClusterSide } from './cluster-side.js';

export interface ServeOptions extends ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly host?: string;
  readonly port: number;
  readonly healthPort: number;
  readonly certDir: string;
  readonly policy?: string;
  readonly shutdownDelay: number;
  readonly logLevel: string;
}

const LOG_BUFFER_BYTES = 8 * 1024 * 1024;
// Longer than a review may take.
const CLOSE_TIMEOUT_MS = 5000;

/** Resolves once a signal has shut it down. */
export async function serve(options: ServeOptions): Promise<void> {
  // A slow reader of the log must not hold up reviews. pino flushes on exit, and drops lines past the limit.
  const log = pino({ level: options.logLevel }, destination({ sync: false, maxLength: LOG_BUFFER_BYTES }));
  const metrics = new Metrics();
  collectDefaultMetrics({ register: metrics.registry });
  let cluster: ClusterSide | undefined;
  const policy = await watchPolicy(options.policy, {
    onReload() {
      metrics.policyReloads.inc({ result: 'loaded' });
      log.info('reloaded the policy');
      cluster?.policyChanged();
    },
    onError(error) {
      metrics.policyReloads.inc({ result: 'refused' });
      log.error({ reason: error.message }, 'the policy file is wrong; the last good one stays in force');
    },
    onSkipped: (notice) => log.warn(notice),
  });

  if (options.context && options.kubeconfig === undefined) throw new Error('--context needs --kubeconfig');
  const pod = podContext();
  const context = options.kubeconfig === undefined ? pod : loadContext(options.kubeconfig, options.context);
  if (context) {
    const { connect } = await import('./cluster-side.js');
    cluster = connect(context, options, { policy: () => policy.current(), log, metrics });
  } else {
    if (options.eventsAddr) throw new Error('--events-addr needs a cluster; give --kubeconfig');
    if (options.caSecret) throw new Error('--ca-secret needs a cluster; give --kubeconfig');
    if (options.webhookToken) throw new Error('--webhook-token needs a cluster; give --kubeconfig');
    log.warn('no cluster (give --kubeconfig): includes, pinned values, image policies, follow-ups and Events are off');
  }

  const reviewer = new Reviewer({ policy: () => policy.current(), cluster: cluster?.view, log, metrics });
  const callers = cluster?.callers;
  const webhook = createWebhookServer(reviewer, log, { callers });
  const source = cluster?.certificates ?? (await certDirSource(options.certDir));
  const certificate = new ServingCertificate(source, (pair) => webhook.server.setSecureContext(pair), log, metrics);
  await Promise.all([certificate.firstAttempt, callers?.firstAttempt]);

  // Neither probe asks the API server: its outage must not take the webhook out of service.
  let stopping = false;
  const probes = {
    healthz: () => (webhook.server.listening || stopping ? undefined : 'the webhook is not listening'),
    readyz: () => (stopping ? 'shutting down' : (certificate.problem() ?? callers?.problem())),
  };
  const signal = new Promise<string>((resolve) => ['SIGTERM', 'SIGINT'].forEach((name) => process.once(name, resolve)));
  const host = options.host ?? (pod ? undefined : '127.0.0.1');
  const port = await listen(webhook.server, host, options.port);
  const healthPort = await listen(createHealthServer(probes, metrics), host, options.healthPort);
  log.info({ host, port, healthPort }, 'listening');
  cluster?.start();

  // Endpoints take a moment to drop a pod. Ctrl-C has nothing to wait for.
  const delay = (await signal) === 'SIGTERM' ? options.shutdownDelay : 0;
  log.info({ delayMs: delay }, 'shutting down');
  stopping = true;
  webhook.drain();
  await Promise.all([sleep(delay), cluster?.stop()]);
  await Promise.race([once(webhook.server.close(), 'close'), sleep(CLOSE_TIMEOUT_MS)]);
}

async function listen(server: Server, host: string | undefined, port: number): Promise<number> {
  await once(server.listen(port, host), 'listening');
  return (server.address() as AddressInfo).port;
}
