import type { Kind } from '../flux/kinds.js';
import type { Build, BuildFault } from './build.js';
import type { ClusterChange } from './change.js';
import type { FileFault, SourceFile, Tree } from './file.js';
import type { Fault, Level } from './finding.js';
import type { Ignore } from './ignore.js';
import type { RelatedSubject, Subject } from './subject.js';

// A rule is synchronous and does no I/O. `needs` says what is gathered for it first, and so where it can run.

/** A part of a cluster: all its Kustomizations, or its releases too. */
export type Extent = 'kustomizations' | 'cluster';

interface Described {
  /** Also names the rule's file, its test and its page in docs/rules. */
  readonly id: string;
  /** One line, for `fluxgate rules`. */
  readonly summary: string;
  readonly severity: Level;
  /** Any object in that much of the cluster may take a finding away. With `--base`, a new one has it all built. */
  readonly looksAt?: Extent;
}

export interface ObjectRule extends Described {
  /**
   * - `object`, the default: runs everywhere.
   * - `manifest`: the object as written, before the API server drops fields; `check` only.
   */
  readonly needs?: 'object' | 'manifest';
  readonly kinds: readonly Kind[];
  check(subject: Subject): Iterable<Fault>;
  /** For a custom rule that also names kinds which admission does not review, as the policy writes them. */
  readonly inBuild?: { readonly kinds: readonly string[]; check(build: Build): Iterable<BuildFault> };
}

export interface RelatedRule extends Described {
  /**
   * - `related`: other Flux objects; `check` and the background pass, where every object, the subject included, lacks
   *   the bulky fields (`values`, `patches`, `postBuild`).
   * - `data`: ConfigMaps and Secrets too; `check` only.
   */
  readonly needs: 'related' | 'data';
  readonly kinds: readonly Kind[];
  check(subject: RelatedSubject): Iterable<Fault>;
}

/** About a file's text, whatever kinds it holds. */
export interface FileRule extends Described {
  readonly needs: 'file';
  /** A build finds the same fault by running kustomize, so the rule is left out of it. */
  readonly isFoundByBuilding?: boolean;
  check(file: SourceFile, tree: Tree): Iterable<FileFault>;
}

/** About all that Flux would apply to one cluster. */
export interface BuildRule extends Described {
  readonly needs: 'build';
  /** Rules whose finding at, above or below the same field has the same cause, and gives way to this one's. */
  readonly supersedes?: readonly string[];
  /** Its findings give way to any other rule's denial of the same field. */
  readonly isFallback?: boolean;
  /** Its findings say why a part is missing from the build, or has placeholders. `fluxgate build` prints them. */
  readonly explainsGap?: boolean;
  /** `change` is the one that leads to the build, where there is a base. */
  check(build: Build, change?: ClusterChange): Iterable<BuildFault>;
}

/** About what a change to the repository does to one cluster. */
export interface ChangeRule extends Described {
  readonly needs: 'change';
  check(change: ClusterChange): Iterable<BuildFault>;
}

/** A policy's rules, by id. */
export interface KnownRules {
  readonly builtIn: ReadonlyMap<string, Rule>;
  readonly custom: ReadonlySet<string>;
}

/** About what is meant to lift the other rules' findings, and so it runs after them. It gives messages. */
export interface IgnoreRule extends Described {
  readonly needs: 'ignore';
  check(ignore: Ignore, known: KnownRules): Iterable<string>;
}

export type Rule = ObjectRule | RelatedRule | FileRule | BuildRule | ChangeRule | IgnoreRule;

export type Need = NonNullable<Rule['needs']>;

export function builtKindsOf(rule: Rule): readonly string[] {
  return ('inBuild' in rule ? rule.inBuild?.kinds : undefined) ?? [];
}

export function needOf(rule: Rule): Need {
  return rule.needs ?? 'object';
}
