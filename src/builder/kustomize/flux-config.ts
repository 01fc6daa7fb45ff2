import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import { anything, flag, listOf, map, shape, text } from '../../flux/view.js';
import type { Place } from '../../model/build.js';
import { type FieldPath, isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { isNumeric, jsonText } from '../../syntax/large-integers.js';
import type { Artifact } from '../artifact.js';
import { type Config, foldKey } from './config.js';

// Flux adds no overlay. It edits the folder's own kustomization.yaml, or writes one.

/** The parts of a Flux Kustomization that go into that file. */
export const asKustomizeSpec = shape({
  path: text,
  targetNamespace: text,
  namePrefix: text,
  nameSuffix: text,
  patches: listOf(anything),
  patchesStrategicMerge: listOf(anything),
  patchesJson6902: listOf(map),
  components: listOf(text),
  ignoreMissingComponents: flag,
  images: listOf(shape({ name: text, newName: text, newTag: text, digest: text })),
  buildMetadata: listOf(text),
}).view;

type Spec = ReturnType<typeof asKustomizeSpec>;

// All other fields of a kustomization hold text.
const NOT_TEXT = /^(?:count|index|create|immutable|disablenamesuffixhash|include\w+|allow\w+|skip\w+|debug|devel)$/;

export function configPathIn(artifact: Artifact, folder: string): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => posix.join(folder, name)).find((path) => artifact.files.has(path));
}

/** For a folder without a kustomization.yaml: every YAML file below it, and each folder that has one. */
export function generatedConfig(artifact: Artifact, folder: string, place: Place): Config {
  const below = (parent: string): string[] =>
    artifact.list(parent).flatMap((name) => {
      const path = posix.join(parent, name);
      if (artifact.isFolder(path)) return configPathIn(artifact, path) ? path : below(path);
      return /\.ya?ml$/.test(name) ? path : [];
    });
  const resources = below(folder).map((path) => `./${posix.relative(folder, path)}`);
  return { path: posix.join(folder, 'kustomization.yaml'), value: { resources }, placeOf: () => place };
}

/** `inSpec` gives the place of a field of the Flux Kustomization's spec. */
export function editedByFlux(own: Config, spec: Spec, artifact: Artifact, inSpec: (field: FieldPath) => Place): Config {
  const value = asText(own.value) as JsonObject;
  // So that kustomize does not refuse the file as empty.
  if (listAt(value, 'resources').length === 0) value.buildMetadata = ['originAnnotations'];
  if (spec.buildMetadata.length > 0) value.buildMetadata = spec.buildMetadata as string[];
  if (spec.targetNamespace) value.namespace = spec.targetNamespace;
  if (spec.namePrefix) value.namePrefix = spec.namePrefix;
  if (spec.nameSuffix) value.nameSuffix = spec.nameSuffix;
  if (spec.images.length > 0) value.images = mergedImages(listAt(value, 'images'), spec);

  const exists = (component = ''): boolean => artifact.isFolder(posix.join(posix.dirname(own.path), component));
  const appended: Record<string, readonly (Json | undefined)[]> = {
    patches: spec.patches,
    patchesStrategicMerge: spec.patchesStrategicMerge.map((patch) => jsonText(patch)),
    patchesJson6902: spec.patchesJson6902.map((entry) => ({
      ...entry,
      patch: entry?.patch === undefined ? undefined : jsonText(entry.patch),
    })),
    components: spec.components.map((path) => (spec.ignoreMissingComponents && !exists(path) ? undefined : path)),
  };
  const places = new Map<string, Place>();
  for (const [list, entries] of Object.entries(appended)) {
    for (const [position, entry] of entries.entries()) {
      if (entry === undefined) continue;
      places.set(`${list}/${listAt(value, list).length}`, inSpec([list, position]));
      value[list] = [...listAt(value, list), entry];
    }
  }

  const placeOf = (field: FieldPath): Place => {
    const added = places.get(field.slice(0, 2).join('/'));
    return added ? { ...added, field: [...added.field, ...field.slice(2)] } : own.placeOf(field);
  };
  return { path: own.path, value, placeOf };
}

/** Flux reads the file into Go's types, which turns `newTag: 1.20` into text. kustomize alone would refuse it. */
function asText(value: Json | undefined, key = ''): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => asText(item, key) ?? null);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, asText(item, name)]));
  const isTyped = isNumeric(value) || typeof value === 'boolean';
  return isTyped && !NOT_TEXT.test(foldKey(key)) ? String(value) : value;
}

function mergedImages(own: readonly Json[], { images }: Spec): Json[] {
  const merged = [...own];
  for (const { name, newName, newTag, digest } of images) {
    const found = merged.findIndex((image) => stringAt(image, 'name') === name);
    const position = found === -1 ? merged.length : found;
    const earlier = merged[position];
    const image: JsonObject = isObject(earlier) ? { ...earlier } : { name };
    if (newName) image.newName = newName;
    if (newTag || digest) Object.assign(image, { newTag, digest });
    merged[position] = image;
  }
  return merged;
}
