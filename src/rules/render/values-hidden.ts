import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type BuiltObject, holdsPlaceholder } from '../../model/build.js';
import { layerOf, placeOfValue, type ValuesLayer } from '../../model/release.js';
import type { BuildRule } from '../../model/rule.js';
import { childrenOf, type JsonNode } from '../../syntax/json-tree.js';
import { type FieldPath, formatField, isObject, type Json, valueAt } from '../../syntax/json.js';

export const valuesHidden: BuildRule = {
  id: 'values-hidden',
  summary: "spec.values hides a value of the release's own ConfigMap or Secret",
  severity: 'warn',
  needs: 'build',
  *check({ releases }) {
    for (const release of releases) {
      const { definition, values } = release;
      const inline = values.layers.find(({ origin }) => origin === 'values');
      // An entry with a targetPath has no text, and is another rule's concern.
      const layers = values.layers.filter(({ origin, texts }) => origin === 'valuesFrom' && texts().length > 0);
      for (const layer of layers) {
        for (const { path, value } of hiding(inline?.values, layer.values, [])) {
          if (layerOf({ layers }, path) !== layer) continue;
          const isStandIn = layer.isSecret && (value === '' || value === null);
          if (!isStandIn && (!isOwn(layer, definition) || isPatchedIn(path, definition))) continue;
          const message = `${formatField(path)} is merged last and hides the value in ${layer.label}; keep one of the two`;
          yield { ...placeOfValue(release, path), message };
        }
      }
    }
  },
};

/** The inline values under which something of the earlier ones is lost. */
function* hiding(inline: Json | undefined, earlier: Json, above: FieldPath): Iterable<JsonNode> {
  for (const [key, value] of childrenOf(inline)) {
    const path = [...above, key];
    const old = valueAt(earlier, key);
    if (old === undefined || old === null || old === '') continue;
    // A file that also serves the bootstrap keeps off what needs a running cluster.
    if (key === 'enabled' && old === false) continue;
    if (isObject(value) && isObject(old)) yield* hiding(value, old, path);
    else if (!keeps(value, old) && !holdsPlaceholder([value, old])) yield { path, value };
  }
}

function keeps(value: Json, old: Json): boolean {
  if (!Array.isArray(value) || !Array.isArray(old)) return isDeepStrictEqual(value, old);
  return old.every((entry) => value.some((other) => isDeepStrictEqual(other, entry)));
}

/** Shared defaults are there to be overridden. */
function isOwn({ holder }: ValuesLayer, release: BuiltObject): boolean {
  if (!holder) return false;
  const name = nameOf(holder.value);
  const takesIt = ({ value }: BuiltObject): boolean =>
    namespaceOf(value) === namespaceOf(holder.value) &&
    asRelease(value).spec.valuesFrom.some((entry) => entry.name === name);
  if (release.applier.objects.some((other) => other !== release && takesIt(other))) return false;
  if (name.includes(nameOf(release.value))) return true;
  return holder.file !== undefined && posix.dirname(holder.file.path) === posix.dirname(release.file?.path ?? '');
}

/** An overlay overrides its base on purpose. */
function isPatchedIn(path: FieldPath, { patches }: BuiltObject): boolean {
  return patches.some(({ text }) => path.every((step) => text.includes(String(step))));
}
