import { nameOf, namespaceOf } from '../flux/metadata.js';
import type { Related } from '../model/related.js';
import type { JsonObject } from '../syntax/json.js';
import { append } from '../syntax/lists.js';
import { oncePer } from '../syntax/memoize.js';

export interface Reference {
  readonly kind: string;
  readonly name: string;
  /** Empty in a file that leaves it to kustomize or Flux. */
  readonly namespace: string;
}

/** Groups the objects of a kind by their keys, once for each state of the objects. */
export function indexBy(
  keysOf: (object: JsonObject) => readonly string[],
): (objects: readonly JsonObject[], key: string) => readonly JsonObject[] {
  const indexOf = oncePer((objects: readonly JsonObject[]) => {
    const index = new Map<string, JsonObject[]>();
    for (const object of objects) {
      for (const key of keysOf(object)) append(index, key, object);
    }
    return index;
  });
  return (objects, key) => indexOf(objects).get(key) ?? [];
}

const byFullName = indexBy((object) => [`${namespaceOf(object)}/${nameOf(object)}`]);

/** The objects of that kind and name, in any namespace. */
export function namesakesOf(related: Related, { kind, name }: Omit<Reference, 'namespace'>): readonly JsonObject[] {
  return related.named(kind, name);
}

/** Every object that the reference may mean. */
export function possibleTargets(related: Related, reference: Reference): readonly JsonObject[] {
  const { kind, name, namespace } = reference;
  if (namespace === '') return namesakesOf(related, reference);
  const objects = related.all(kind);
  return [...byFullName(objects, `${namespace}/${name}`), ...byFullName(objects, `/${name}`)];
}

/** The objects that the reference surely means: those beside its owner, or else those with its very namespace. */
export function likelyTargets(related: Related, owner: JsonObject, reference: Reference): readonly JsonObject[] {
  const possible = possibleTargets(related, reference);
  const beside = possible.filter((target) => related.together(owner, target));
  const exact = (beside.length > 0 ? beside : possible).filter(
    (target) => namespaceOf(target) === reference.namespace && (beside.length > 0 || reference.namespace !== ''),
  );
  return exact.length > 0 ? exact : beside;
}
