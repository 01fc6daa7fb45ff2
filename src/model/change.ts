import type { FieldChange } from '../syntax/field-changes.js';
import type { Build, BuiltKustomization, BuiltObject, RepositoryFile, Spot } from './build.js';
import type { BuiltRelease } from './release.js';

// What a change to the repository does to one cluster.

/**
 * - `applied`: Flux or Helm makes the object so.
 * - `waits`: it does not reach the cluster with this change.
 * - `deleted`: it is pruned or uninstalled.
 * - `recreated`: it is deleted, and then made anew.
 * - `left`: nothing applies it any more, and nothing deletes it.
 */
export type Fate = 'applied' | 'waits' | 'deleted' | 'recreated' | 'left';

/** Why a part of a change does not reach the cluster. */
export interface Hold {
  readonly cause: 'suspension' | 'annotation' | 'ignore-rule' | 'image-policy' | 'other';
  /** It comes through once the hold is lifted, or Flux passes over it. */
  readonly effect: 'held' | 'missed';
  /** As a clause. */
  readonly text: string;
}

/** One object that the change touches, or the part of it that has one fate. At least one side is there. */
export interface ObjectChange {
  readonly before: BuiltObject | undefined;
  readonly after: BuiltObject | undefined;
  readonly fate: Fate;
  /** Where both sides are there. Without what differs at each render. */
  readonly fields: readonly FieldChange[];
  /** For one that is itself held, and not only through what it is made from. */
  readonly hold?: Hold;
}

export type Action = 'install' | 'upgrade' | 'uninstall' | 'none' | 'missed' | 'held' | 'unknown';

export interface Reason {
  /** In the author's terms, and with no text from `values` or a Secret. */
  readonly text: string;
  /** What the author changed. */
  readonly at?: Spot;
  /** The start of `text`, where the rest says what Flux does about it. */
  readonly subject?: string;
  /** What comes of this one alone. */
  readonly effect?: 'upgrade' | Hold['effect'];
}

/** What Helm will do about one release. One that is installed anew has two plans: its uninstall, and its install. */
export interface ReleasePlan {
  readonly action: Action;
  readonly reasons: readonly Reason[];
  readonly before: BuiltRelease | undefined;
  readonly after: BuiltRelease | undefined;
}

/** A release that is uninstalled and installed again. */
export interface Reinstall {
  readonly before: BuiltRelease;
  readonly after: BuiltRelease;
  /**
   * - `applier`: another Kustomization applies its HelmRelease.
   * - `renamed`: the HelmRelease has another name or namespace.
   * - `defaultName`: `targetNamespace` is written out or dropped, which changes only Helm's name for the release.
   * - a field: that name, the release's namespaces or its chart's name changes.
   */
  readonly cause:
    'applier' | 'renamed' | 'defaultName' | 'releaseName' | 'targetNamespace' | 'storageNamespace' | 'chart';
}

/**
 * What Git's history says of an object whose fixed fields change:
 * - `reverted`: it goes back to what it was before an edit that the API server must have refused.
 * - `cut-off`: the history at hand ends before that can be told.
 */
export type Past = 'reverted' | 'cut-off';

/** The files of the repository that a change adds or edits, whichever cluster reads them. */
export interface WrittenFiles {
  readonly written: readonly RepositoryFile[];
  readonly added: readonly RepositoryFile[];
}

export interface ClusterChange {
  /** Absent for a cluster that is new. */
  readonly files?: WrittenFiles;
  /** The Kustomizations and releases that it touches, as `KIND/NAMESPACE/NAME`. Absent for a cluster that is new. */
  readonly touched?: ReadonlySet<string>;
  readonly before: Build;
  readonly after: Build;
  readonly releases: readonly ReleasePlan[];
  readonly reinstalls: readonly Reinstall[];
  readonly objects: readonly ObjectChange[];
  /** By the object's storage key. */
  readonly pasts: ReadonlyMap<string, Past>;
  /** The same Kustomization after the change. */
  successorOf(kustomization: BuiltKustomization): BuiltKustomization | undefined;
}
