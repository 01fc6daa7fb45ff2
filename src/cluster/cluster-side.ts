import type { Logger } from 'pino';
import type { Metrics } from '../observe/metrics.js';
import type { Policy } from '../policy/policy.js';
import type { CertificateSource } from '../tls/certificate-source.js';
import type { ReviewCluster } from '../webhook/reviewer.js';
import { ApiClient, loadKubeConfig } from './api-client.js';
import { liveView } from './live-view.js';
import { Resources } from './resources.js';

/** Times are in milliseconds. */
export interface ClusterOptions {
  readonly kubeconfig?: string;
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
  stop(): Promise<void>;
}

export function connect(options: ClusterOptions, policy: () => Policy, log: Logger, metrics: Metrics): ClusterSide {
  const client = new ApiClient(loadKubeConfig(options.kubeconfig === undefined ? 'pod' : { file: options.kubeconfig }));
  const resources = new Resources(client);
  return { view: () => liveView(resources), start() {}, async stop() {} };
}
