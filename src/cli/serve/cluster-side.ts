import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import { Events } from '../../controller/events.js';
import { Reconciler } from '../../controller/reconciler.js';
import { ApiClient } from '../../kube/api-client.js';
import type { KubeContext } from '../../kube/context.js';
import { LeaderElection } from '../../kube/leader-election.js';
import { liveView } from '../../kube/live-view.js';
import { Resources } from '../../kube/resources.js';
import type { ReviewCluster } from '../../model/cluster-view.js';
import type { Policy } from '../../model/policy.js';
import type { Metrics } from '../../observe/metrics.js';
import type { CertificateSource } from '../../tls/certificate-source.js';
import { ClusterAuthority } from '../../tls/cluster-authority.js';

/** Times are in milliseconds. */
export interface ClusterOptions {
  readonly namespace?: string;
  readonly name: string;
  readonly caSecret?: string;
  readonly tlsName?: string[];
  readonly caLifetime: number;
  readonly leafLifetime: number;
  readonly caOverlap: number;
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

export function connect(
  context: KubeContext,
  options: ClusterOptions,
  policy: () => Policy,
  log: Logger,
  metrics: Metrics,
): ClusterSide {
  const client = new ApiClient(context);
  const resources = new Resources(client);
  const { name, namespace = client.namespace, caSecret } = options;
  let election: LeaderElection | undefined;
  let reconciler: Reconciler | undefined;

  const lead = (signal: AbortSignal): void => {
    // Every watch and queue listens to it.
    setMaxListeners(0, signal);
    const events = new Events(client, log, signal);
    reconciler = new Reconciler({ signal, resources, policy, events, log, metrics }, options);
    signal.addEventListener('abort', () => (reconciler = undefined));
  };
  return {
    view: () => liveView(resources),
    certificates: caSecret
      ? new ClusterAuthority({ ...options, caSecret, namespace, client, log, metrics })
      : undefined,
    start: () =>
      void (election = new LeaderElection({ client, namespace, name, durationMs: options.leaseDuration, log, lead })),
    policyChanged: () => reconciler?.policyChanged(),
    stop: async () => election?.stop(),
  };
}
