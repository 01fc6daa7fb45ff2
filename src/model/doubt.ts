/** Why Flux may not fail where the build does. It turns a denial into a warning. */
export interface Doubt {
  readonly cause:
    | 'variable'
    | 'values-source'
    | 'lookup'
    | 'kube-version'
    | 'flux-version'
    | 'helm-version'
    | 'apis'
    | 'schema'
    | 'remote-base'
    /** It depends on what the cluster holds or does by then. */
    | 'cluster-state';
  /** As a clause, with no text of the user's. */
  readonly reason: string;
  /** What would settle it. */
  readonly remedy?: string;
}

/** What a render cannot know. */
export const RENDER_DOUBTS = {
  variable: { cause: 'variable', reason: 'it rests on a value that is unknown', remedy: 'pass its source in --with' },
  valuesSource: { cause: 'values-source', reason: 'a source of its values is unknown', remedy: 'pass it in --with' },
  lookup: { cause: 'lookup', reason: 'the chart may read objects of the cluster with lookup' },
  kubeVersion: {
    cause: 'kube-version',
    reason: 'the chart renders otherwise for another Kubernetes',
    remedy: 'pass --kube-version',
  },
  apis: { cause: 'apis', reason: 'its APIs are assumed', remedy: 'pass --kubeconfig' },
  helm: {
    cause: 'helm-version',
    reason: 'the Helm inside Flux may render it otherwise',
    remedy: 'put that version of helm on PATH',
  },
  upgrade: { cause: 'cluster-state', reason: 'the chart renders otherwise on an upgrade' },
  revision: { cause: 'cluster-state', reason: "its name may have the release's revision in it" },
  rareHook: { cause: 'cluster-state', reason: 'this hook runs only on a rollback or an uninstall' },
} as const satisfies Record<string, Doubt>;

export const REMOTE_DOUBT: Doubt = {
  cause: 'remote-base',
  reason: 'a remote resource may change what kustomize makes of it',
  remedy: 'run without --offline',
};

/** A doubt that no flag can settle. */
export function doubtOnState(reason: string): Doubt {
  return { cause: 'cluster-state', reason };
}

/** The cluster may have another schema for a kind. */
export function schemaDoubt(reason: string): Doubt {
  return { cause: 'schema', reason };
}

export function describeDoubt({ reason, remedy }: Doubt): string {
  return remedy === undefined ? reason : `${reason}; ${remedy}`;
}
