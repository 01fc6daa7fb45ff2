import { isDeepStrictEqual } from 'node:util';
import type { Spot } from '../../model/build.js';
import { placeOfValue, type Rendering } from '../../model/release.js';
import { type JsonNode, mergeMaps, nodesOf } from '../../syntax/json-tree.js';
import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from '../../syntax/json.js';
import { decodeText, literally } from '../../syntax/text.js';

/** What the author wrote for a field of a rendered object: a value, or a line of a template. Helm does not say. */
export function spotBehind(object: JsonObject, { release, file }: Rendering, field: FieldPath): Spot | undefined {
  const value = valueAt(object, ...field);
  const written = release.values.layers.flatMap((layer) => [...nodesOf(layer.values)]);
  const path = likeliestSource(written, field, value) ?? mergedInto(written, field, value);
  if (path) return placeOfValue(release, path).at;

  if (!file || file.fetchedFrom) return undefined;
  const text = decodeText(file.read());
  // Each key of the field in turn, as far as the template spells them out.
  let offset = 0;
  for (const key of field.filter((step) => typeof step === 'string')) {
    const found = text.slice(offset).search(new RegExp(`(?<![\\w./-])${literally(key)}["']?:`));
    if (found !== -1) offset += found;
  }
  return { file, field: [], offset };
}

/** Of the values that are equal to the field's, the one whose keys end most like the field's. */
function likeliestSource(
  written: readonly JsonNode[],
  field: FieldPath,
  value: Json | undefined,
): FieldPath | undefined {
  const sharedKeys = (path: FieldPath): number => {
    const [own = [], other = []] = [path, field].map((steps) =>
      steps.filter((step) => typeof step === 'string').reverse(),
    );
    const differs = own.findIndex((key, index) => key !== other[index]);
    return differs === -1 ? own.length : differs;
  };
  const isEqual = (other: Json): boolean =>
    isDeepStrictEqual(other, value) ||
    (typeof other !== 'object' && typeof value !== 'object' && String(other) === String(value));
  const equal = written.filter((node) => isEqual(node.value));
  const [best] = equal.toSorted((one, other) => sharedKeys(other.path) - sharedKeys(one.path));
  // A `true` or a `1` may be equal by chance.
  if (best && (sharedKeys(best.path) > 0 || equal.length === 1)) return best.path;
  const akin = written.find(
    (node) => hasKindredKey(node.path, field) && (isEqual(node.value) || mayPrint(node.value, value)),
  );
  if (akin) return akin.path;
  // A long text may have become part of a name.
  const parts = written.filter(
    (node) =>
      typeof node.value === 'string' &&
      node.value.length > 4 &&
      typeof value === 'string' &&
      value.includes(node.value),
  );
  return parts.length === 1 ? parts[0]?.path : undefined;
}

/** As `existingClaim` is to `claimName`. Below a bare `name`, the key above it says more. */
function hasKindredKey(path: FieldPath, field: FieldPath): boolean {
  const wordsOf = (steps: FieldPath): string[] => {
    const key = steps.findLast((step) => typeof step === 'string' && step !== 'name');
    const words = String(key ?? '')
      .replace(/.*\//, '')
      .split(/(?=[A-Z])/);
    return words.map((word) => word.toLowerCase()).filter((word) => word !== 'name');
  };
  return wordsOf(path).some((word) => wordsOf(field).includes(word));
}

/** A chart may run a value as a template. */
function mayPrint(written: Json, printed: Json | undefined): boolean {
  if (typeof written !== 'string' || typeof printed !== 'string' || !written.includes('{{')) return false;
  return (
    printed.startsWith(written.slice(0, written.indexOf('{{'))) &&
    printed.endsWith(written.slice(written.lastIndexOf('}}') + 2))
  );
}

/** Helm merges a map with the chart's default, so the author may have written only a part of the field's. */
function mergedInto(written: readonly JsonNode[], field: FieldPath, value: Json | undefined): FieldPath | undefined {
  if (!isObject(value)) return undefined;
  const isPart = (node: JsonNode): boolean =>
    node.path.at(-1) === field.at(-1) && isObject(node.value) && isDeepStrictEqual(mergeMaps(value, node.value), value);
  return written.findLast(isPart)?.path;
}
