import { splitApiVersion } from '../flux/kinds.js';
import { nameOf } from '../flux/metadata.js';
import { type JsonObject, stringAt } from '../syntax/json.js';
import type { Related } from './rule.js';

const NONE: readonly JsonObject[] = [];
const IN_A_CLUSTER: Pick<Related, 'together' | 'complete'> = { together: () => true, complete: true };

/** Indexes objects, which need their `apiVersion` and `kind`. Those that no rule may ask for are left out. */
export function indexRelated(objects: Iterable<JsonObject>, { together, complete } = IN_A_CLUSTER): Related {
  const byKind = new Map<string, JsonObject[]>();
  const byName = new Map<string, JsonObject[]>();
  for (const object of objects) {
    const kind = stringAt(object, 'kind') ?? '';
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
  const apiVersion = stringAt(object, 'apiVersion') ?? '';
  if (apiVersion === 'v1') return kind === 'ConfigMap' || kind === 'Secret';
  return splitApiVersion(apiVersion).group.endsWith('.toolkit.fluxcd.io');
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
