import { setMaxListeners } from 'node:events';
import { AlertRecord } from '../../controller/alert-record.js';
import { Alerts } from '../../controller/alerts.js';
import { Controller } from '../../controller/controller.js';
import { Events } from '../../controller/events.js';
import { Reachability } from '../../controller/reachability.js';
import type { Term } from '../../controller/term.js';
import { ApiClient } from '../../kube/api-client.js';
import type { KubeContext } from '../../kube/context.js';
import { LeaderElection } from '../../kube/leader-election.js';
import { liveView } from '../../kube/live-view.js';
import { Resources } from '../../kube/resources.js';
import type { ReviewCluster } from '../../model/cluster-view.js';
import type { JsonObject } from '../../syntax/json.js';
import type { CertificateSource } from '../../tls/certificates.js';
import { type CertificateOptions, ClusterAuthority } from '../../tls/cluster-authority.js';
import { Callers, TAKES_TOKEN } from '../../webhook/callers.js';

/** Times are in milliseconds. */
export interface ClusterOptions extends CertificateOptions {
  readonly namespace?: string;
  readonly name: string;
  readonly caSecret?: string;
  readonly webhookToken?: boolean;
  readonly eventsAddr?: URL;
  readonly leaseDuration: number;
  readonly resync: number;
  readonly snapshotGrace: number;
}

/** All of `serve` that needs a cluster. */
export interface ClusterSide {
  readonly view: () => ReviewCluster;
  readonly certificates?: CertificateSource;
  readonly callers?: Callers;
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
  const callers = options.webhookToken ? new Callers({ client, namespace, name, log }) : undefined;
  let isStopping = false;
  let election: LeaderElection | undefined;
  let controller: Controller | undefined;
  let reachability: Reachability | undefined;
  let record: AlertRecord | undefined;

  const lead = (signal: AbortSignal): void => {
    // Every watch and queue listens to it.
    setMaxListeners(0, signal);
    record = eventsAddr && new AlertRecord({ client, namespace, name: `${name}-alerts`, log, signal });
    const alerts = eventsAddr && record && new Alerts({ address: eventsAddr, record, log, metrics, signal });
    const events = new Events(client, log, signal, alerts);
    controller = new Controller({ signal, resources, policy, events, log, metrics }, options);
    reachability = new Reachability({ signal, resources, log, metrics }, { namespace, name });
    signal.addEventListener('abort', () => {
      reachability = undefined;
      controller = undefined;
      record = undefined;
    });
  };
  const annotations = (renewTime: string): JsonObject => ({
    [TAKES_TOKEN]: callers && renewTime,
    ...reachability?.annotations(),
  });
  const contend = (): void => {
    if (isStopping) return;
    election = new LeaderElection({
      client,
      namespace,
      name,
      durationMs: options.leaseDuration,
      log,
      lead,
      annotations,
    });
  };
  return {
    view: () => liveView(resources),
    certificates: caSecret
      ? new ClusterAuthority({ ...options, caSecret, namespace, client, log, metrics })
      : undefined,
    callers,
    start() {
      if (callers) void callers.handedOver.then(contend);
      else contend();
    },
    policyChanged: () => controller?.policyChanged(),
    async stop() {
      isStopping = true;
      // Before the Lease is released, so that the next leader reads it.
      await record?.flush();
      await election?.stop();
    },
  };
}
