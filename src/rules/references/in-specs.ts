import { typeOf } from '../../model/applied.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { stringsHolding } from '../../syntax/strings.js';
import { isBuiltInGroup } from '../patches/built-in-kinds.js';

// What any custom resource names, by the keys that operators have in common.

const DATA_REF = /(?:([sS]ecret)|[cC]onfigMap)(?:Key)?Ref$/;
// The operator writes these.
const OUTPUT = /^privateKey|write|publish|managed|target|destination|output/i;
// These hold other objects' fields.
const HOLDS_OTHERS = /^(?:HelmRelease|Kustomization|ResourceSet|Composition|ClusterPolicy|Policy)$|Definition$/;

/** The entries that name a Secret or a ConfigMap. */
export function dataNamedIn(resource: JsonObject): { kind: string; field: FieldPath }[] {
  const { group, kind } = typeOf(resource);
  if (isBuiltInGroup(group) || HOLDS_OTHERS.test(kind)) return [];
  return [...stringsHolding('Ref', resource.spec, ['spec'])].flatMap(({ field, text, isKey }) => {
    const match = isKey && !OUTPUT.test(text) ? DATA_REF.exec(text) : null;
    return match ? { kind: match[1] ? 'Secret' : 'ConfigMap', field } : [];
  });
}
