import type { Printed } from '../cached-runs.js';

// What kustomize made of a folder. Its errors may quote whole objects, Secrets too, so a `cause` is one line that takes
// only names and paths from them.

export type KustomizeFault = { readonly cause: string } & (
  | {
      readonly type:
        | 'malformed-yaml'
        | 'unnamed-object'
        | 'repeated-key'
        | 'key-no-text'
        | 'duplicate-object'
        | 'patch-without-object'
        /** A remote base or file. */
        | 'unreachable'
        /** One of the many that need no more than their `cause`. */
        | 'explained'
        /** Its `cause` is in kustomize's words. */
        | 'refused';
    }
  /** Of a kustomization.yaml. */
  | { readonly type: 'unknown-field' | 'wrong-field'; readonly key: string }
  /** A Component under `resources`, or a Kustomization under `components`. */
  | { readonly type: 'folder-in-wrong-list'; readonly listed: string; readonly list: 'resources' | 'components' }
);

/** How far kustomize had come. */
export interface Whereabouts {
  /** The bases and components that it had entered, from the outermost. */
  readonly folders: readonly string[];
  /** The entry that it was adding to the innermost: a file as it is written, or a folder's path. */
  readonly entry: string | undefined;
}

export type KustomizeRefusal = KustomizeFault &
  Whereabouts & {
    /** Equal for two runs that fail in the same way. */
    readonly fingerprint: string;
  };

export type KustomizeResult = Printed | KustomizeRefusal;
