import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { typeOf } from '../../model/applied.js';
import { holdsPlaceholder } from '../../model/build.js';
import { isObject, type JsonObject, listAt } from '../../syntax/json.js';
import { oncePer } from '../../syntax/memoize.js';
import type { Reference } from '../lookup.js';
import type { Written } from './fields.js';
import { ANY_NAMESPACE, type Made, makerRowsOf, OTHER_ROWS, partsReaderOf } from './makers.js';

/** An object that the cluster gets. */
export interface Declared extends Reference {
  /** The object itself, or the one that a controller makes it for. */
  readonly maker: JsonObject;
  /** Its keys, ports or listeners, where all are known. Their fields are the maker's. */
  readonly parts: readonly Written[] | undefined;
}

// Reflector, kubernetes-replicator and kubed copy to other namespaces. A maker may pass their annotations on.
const IS_COPIED = /"(?:reflector|replicator|kubed)\.[^"]*(?<!\/reflects|\/replicate-from)":/;

/** The object itself, and those that a well-known controller makes for it. */
export const declaredBy = oncePer((maker: JsonObject): readonly Declared[] => {
  const itself: Made = { kind: typeOf(maker).kind, name: nameOf(maker), parts: partsReaderOf(maker)?.(maker) };
  const made = [itself, ...(makerRowsOf(maker) ?? OTHER_ROWS).flatMap((row) => row(maker))];
  const declared = made.map(({ kind, name, namespace = namespaceOf(maker), parts }): Declared => {
    const isData = kind === 'Secret' || kind === 'ConfigMap';
    const isCopied = isData && IS_COPIED.test(JSON.stringify([maker.metadata, maker.spec]));
    return { kind, name, namespace: isCopied ? ANY_NAMESPACE : namespace, maker, parts: ifKnown(parts) };
  });
  return [...declared, ...listedIn(maker).flatMap(declaredBy)];
});

/** An object without any is there for a controller to fill in. */
function ifKnown(parts: readonly Written[] | undefined): readonly Written[] | undefined {
  const isUnknown = parts?.some(({ name }) => holdsPlaceholder(name) || name.includes('${'));
  return isUnknown || parts?.length === 0 ? undefined : parts;
}

/** A ResourceSet's objects without a template in their name are known as written. */
function listedIn(set: JsonObject): JsonObject[] {
  const resources = set.kind === 'ResourceSet' ? listAt(set, 'spec', 'resources').filter(isObject) : [];
  return resources.filter((one) => !`${nameOf(one)}${namespaceOf(one)}`.includes('<<'));
}
