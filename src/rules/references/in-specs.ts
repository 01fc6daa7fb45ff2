import { typeOf } from '../../model/applied.js';
import { type FieldPath, type JsonObject, objectAt } from '../../syntax/json.js';
import { type FoundString, stringsHolding } from '../../syntax/strings.js';
import { isBuiltInGroup } from '../patches/built-in-kinds.js';

// What any custom resource names, by the keys that operators have in common.

const DATA_REF = /(?:[sS]ecret|[cC]onfigMap)(?:Key)?Ref$/;
// Here any pair of a name and a key is a Secret's, unless its field says otherwise.
const PAIRS_NAME_AND_KEY = ['monitoring.coreos.com', 'operator.victoriametrics.com', 'postgresql.cnpg.io'];
// The operator writes these.
const OUTPUT = /^privateKey|write|publish|managed|target|destination|output/i;
// These hold other objects' fields.
const HOLDS_OTHERS = /^(?:HelmRelease|Kustomization|ResourceSet|Composition|ClusterPolicy|Policy)$|Definition$/;

/** The entries that name a Secret or a ConfigMap. */
export function dataNamedIn(resource: JsonObject): { kind: string; field: FieldPath }[] {
  const { group, kind } = typeOf(resource);
  if (isBuiltInGroup(group) || HOLDS_OTHERS.test(kind)) return [];
  const keysWith = (part: string): FoundString[] =>
    [...stringsHolding(part, resource.spec, ['spec'])].filter(({ isKey }) => isKey);
  const isPair = (field: FieldPath): boolean =>
    Object.keys(objectAt(resource, ...field) ?? {})
      .sort()
      .join() === 'key,name';
  const named = keysWith('Ref').filter(({ text }) => DATA_REF.test(text) && !OUTPUT.test(text));
  const paired = PAIRS_NAME_AND_KEY.includes(group)
    ? keysWith('').filter(({ text, field }) => !DATA_REF.test(text) && isPair(field))
    : [];
  return [...named, ...paired].map(({ text, field }) => ({
    kind: /configMap/i.test(text) ? 'ConfigMap' : 'Secret',
    field,
  }));
}
