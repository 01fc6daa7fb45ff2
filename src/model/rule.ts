import type { Kind } from '../flux/kinds.js';
import type { JsonObject } from '../syntax/json.js';
import type { Fault, Level } from './finding.js';
import type { ReviewRequest } from './request.js';

/**
 * What a rule needs beyond the object, and so where it runs:
 * - `related`: other Flux objects; `check` and the background pass, where every object, the subject included, lacks
 *   the bulky fields (`values`, `postRenderers`, `patches`, `postBuild`).
 * - `data`: ConfigMaps and Secrets too; `check` only.
 * - `manifest`: the object as written, before the API server drops fields and comments; `check` only.
 */
export type Need = 'related' | 'data' | 'manifest';

/** The objects around a subject, by their `kind` field. Flux 1's and kustomize's own kinds are not among them. */
export interface Related {
  /** In files, one name may stand for several objects, one an environment. The subject is among them. */
  named(kind: string, name: string): readonly JsonObject[];
  /** The same array at every call while the objects are unchanged, so a rule may key an index on it. */
  all(kind: string): readonly JsonObject[];
  /**
   * Whether two objects are known to reach one cluster side by side, so that they can collide. Always true in a
   * cluster; in files, only within one file or one kustomization's resources.
   */
  together(one: JsonObject, other: JsonObject): boolean;
  /** True in a cluster: what is not found does not exist. Files may show only a part. */
  readonly complete: boolean;
}

export interface Subject extends Pick<ReviewRequest, 'kind' | 'namespace' | 'name' | 'object' | 'oldObject'> {
  /** Set for rules that need `related` or `data`. */
  readonly related?: Related;
  /** Set in `check`: the object may be an overlay's fragment, and `${VAR}` may still be substituted. */
  readonly fromFile?: boolean;
}

export interface Rule {
  /** Also names the rule's file, its test and its page in docs/rules. */
  readonly id: string;
  /** One line, for `fluxgate rules`. */
  readonly summary: string;
  readonly severity: Level;
  readonly kinds: readonly Kind[];
  readonly needs?: Need;
  check(subject: Subject): Iterable<Fault>;
}
