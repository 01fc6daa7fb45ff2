import { setMaxListeners } from 'node:events';
import { Alerts } from '../../controller/alerts.js';
import { Controller } from '../../controller/controller.js';
import { Events } from '../../controller/events.js';
import { SentAlerts } from '../../controller/sent-alerts.js';
import type { Term } from '../../controller/term.js';
import { ApiClient } from '../../kube/api-client.js';
import type { KubeContext } from '../../kube/context.js';
import { LeaderElection } from '../../kube/leader-election.js';
import { liveView } from '../../kube/live-view.js';
import { Resources } from '../../kube/resources.js';
import type { ReviewCluster } from '../../model/cluster-view.js';
import type { CertificateSource } from '../../tls/certificates.js';
import { type CertificateOptions, ClusterAuthority } from '../../tls/cluster-authority.js';

/** Times are in milliseconds. */
export interface ClusterOptions extends CertificateOptions {
  readonly namespace?: string;
  readonly name: string;
  readonly caSecret?: string;
  readonly eventsAddr?: URL;
  readonly leaseDuration: number;
  readonly resync: number;
  readonly snapshotGrace: number;
}

/** All of `serve` that needs a cluster. */
export interface ClusterSide {
  readonly view: () => ReviewCluster;
  readonly certificates?: CertificateSource;
  start(): void;
  policyChanged(): void;
  stop(): Promise<void>;
}

type Parts = Pick<Term, 'policy' | 'log' | 'metrics'>;

export function connect(context: KubeContext, options: ClusterOptions, parts: Parts): ClusterSide {
  const { policy, log, metrics } = parts;
  const client = new ApiClient(context);
  const resources = new Resources(client);
  const { name, namespace = client.namespace, caSecret, eventsAddr } = options;
  let election: LeaderElection | undefined;
  let controller: Controller | undefined;
  let sent: SentAlerts | undefined;

  const lead = (signal: AbortSignal): void => {
    // Every watch and queue listens to it.
    setMaxListeners(0, signal);
    sent = eventsAddr && new SentAlerts({ client, namespace, name: `${name}-alerts`, log, signal });
    const alerts = eventsAddr && sent && new Alerts({ address: eventsAddr, sent, log, metrics, signal });
    const events = new Events(client, log, signal, alerts);
    controller = new Controller({ signal, resources, policy, events, log, metrics }, options);
    signal.addEventListener('abort', () => {
      controller = undefined;
      sent = undefined;
    });
  };
  return {
    view: () => liveView(resources),
    certificates: caSecret
      ? new ClusterAuthority({ ...options, caSecret, namespace, client, log, metrics })
      : undefined,
    start() {
      election = new LeaderElection({ client, namespace, name, durationMs: options.leaseDuration, log, lead });
    },
    policyChanged: () => controller?.policyChanged(),
    async stop() {
      // Before the Lease is released, so that the next leader reads it.
      await sent?.flush();
      await election?.stop();
    },
  };
}
