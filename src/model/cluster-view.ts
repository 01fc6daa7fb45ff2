import type { JsonObject } from '../syntax/json.js';

export type ReadableKind =
  'GitRepository' | 'OCIRepository' | 'HelmChart' | 'Kustomization' | 'ImagePolicy' | 'ConfigMap' | 'Secret';

/** The core's only window on other objects. In the write path it reads live. */
export interface ClusterView {
  /** Undefined when the object, or its whole kind, does not exist. Rejects when it cannot tell. */
  get(kind: ReadableKind, namespace: string, name: string): Promise<JsonObject | undefined>;
  /** The OpenAPI schema that the API server publishes for a kind. */
  schemaOf?(apiVersion: string, kind: string): Promise<JsonObject | undefined>;
}

/** What a review may do in the cluster. */
export interface ReviewCluster extends ClusterView {
  storeSnapshot(snapshot: JsonObject, dryRun: boolean): Promise<void>;
  releasesIn(namespace: string): Promise<JsonObject[]>;
  /** Sends a release through the webhook, as the leader does. */
  restamp(release: JsonObject): Promise<void>;
}
