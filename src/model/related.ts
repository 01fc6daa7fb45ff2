import { splitApiVersion } from '../flux/kinds.js';
import { nameOf } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import type { JsonObject } from '../syntax/json.js';
import { append } from '../syntax/lists.js';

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

const NONE: readonly JsonObject[] = [];
const IN_A_CLUSTER: Pick<Related, 'together' | 'complete'> = { together: () => true, complete: true };

/** Indexes objects, which need their `apiVersion` and `kind`. Those that no rule may ask for are left out. */
export function indexRelated(objects: Iterable<JsonObject>, { together, complete } = IN_A_CLUSTER): Related {
  const byKind = new Map<string, JsonObject[]>();
  const byName = new Map<string, JsonObject[]>();
  for (const object of objects) {
    const kind = asObject(object).kind ?? '';
    if (!isRelatable(object, kind)) continue;
    append(byKind, kind, object);
    append(byName, `${kind}/${nameOf(object)}`, object);
  }
  return {
    named: (kind, name) => byName.get(`${kind}/${name}`) ?? NONE,
    all: (kind) => byKind.get(kind) ?? NONE,
    together,
    complete,
  };
}

function isRelatable(object: JsonObject, kind: string): boolean {
  const apiVersion = asObject(object).apiVersion ?? '';
  if (apiVersion === 'v1') return kind === 'ConfigMap' || kind === 'Secret';
  return splitApiVersion(apiVersion).group.endsWith('.toolkit.fluxcd.io');
}
