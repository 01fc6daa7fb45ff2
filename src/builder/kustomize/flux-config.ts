import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import { assumedFlux, fluxDoes } from '../../flux/versions/flux.js';
import { anything, flag, listOf, map, shape, text } from '../../flux/view.js';
import type { Place } from '../../model/build.js';
import { formatDouble } from '../../syntax/go-number.js';
import { type FieldPath, isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { isNumeric, jsonText } from '../../syntax/large-integers.js';
import type { Artifact } from '../artifact.js';
import { DoesNotBuild } from '../stop.js';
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

const NOT_LOCAL = /^(?:(?:git::|gh:|ssh:\/\/|https?:\/\/|git@|github\.com[:/]).|(?:file:\/\/)?\/)/is;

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
  // So that kustomize does not refuse the file as empty.
  const value: JsonObject = resources.length > 0 ? { resources } : { namespace: '_placeholder' };
  return { path: posix.join(folder, 'kustomization.yaml'), value, placeOf: () => place };
}

interface Edit {
  readonly artifact: Artifact;
  /** The place of a field of the Flux Kustomization's spec. */
  readonly inSpec: (field: FieldPath) => Place;
  readonly fluxVersion?: string;
}

/** Whether two releases of Flux may write another file for this Kustomization. */
export function editsOtherwise(kustomization: JsonObject, one: string | undefined, other: string | undefined): boolean {
  return mergesImages(one) !== mergesImages(other) && asKustomizeSpec(kustomization.spec).images.length > 0;
}

function mergesImages(fluxVersion: string | undefined): boolean {
  return fluxDoes('mergesImages', assumedFlux(fluxVersion)) === 'yes';
}

/** Throws DoesNotBuild. */
export function editedByFlux(own: Config, spec: Spec, { artifact, inSpec, fluxVersion }: Edit): Config {
  const foreign = spec.components.findIndex((path = '') => NOT_LOCAL.test(path));
  if (foreign !== -1) {
    const message = "Flux takes only a relative path here; list a remote component in the folder's kustomization.yaml";
    throw new DoesNotBuild({ ...inSpec(['components', foreign]), cause: 'build-failed', message });
  }

  const value = asText(own.value) as JsonObject;
  // So that kustomize does not refuse the file as empty.
  if (artifact.files.has(own.path) && listAt(value, 'resources').length === 0)
    value.buildMetadata = ['originAnnotations'];
  if (spec.buildMetadata.length > 0) value.buildMetadata = spec.buildMetadata as string[];
  if (spec.targetNamespace) value.namespace = spec.targetNamespace;
  if (spec.namePrefix) value.namePrefix = spec.namePrefix;
  if (spec.nameSuffix) value.nameSuffix = spec.nameSuffix;
  if (spec.images.length > 0) value.images = mergedImages(listAt(value, 'images'), spec, fluxVersion);

  const exists = (component = ''): boolean => {
    const path = posix.join(posix.dirname(own.path), component).replace(/\/$/, '');
    // One that cannot be seen stays, and leaves the build unchecked.
    return artifact.isFolder(path) || artifact.files.has(path) || artifact.gapAt(path) !== undefined;
  };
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
  return isTyped && !NOT_TEXT.test(foldKey(key)) ? textOf(value) : value;
}

/** Go prints a fraction with the fewest digits that tell it apart in 32 bits. */
function textOf(value: number | bigint | boolean): string {
  if (typeof value !== 'number' || Number.isInteger(value)) return String(value);
  const rounded = Array.from({ length: 9 }, (_, digits) => Number(Math.fround(value).toPrecision(digits + 1)));
  return formatDouble(rounded.find((one) => Math.fround(one) === Math.fround(value)) ?? value);
}

function mergedImages(own: readonly Json[], { images }: Spec, fluxVersion: string | undefined): Json[] {
  const merged = [...own];
  for (const { name, newName, newTag, digest } of images) {
    const found = merged.findIndex((image) => stringAt(image, 'name') === name);
    const position = found === -1 ? merged.length : found;
    const earlier = merged[position];
    const image: JsonObject = isObject(earlier) && mergesImages(fluxVersion) ? { ...earlier } : { name };
    if (newName) image.newName = newName;
    if (newTag || digest) Object.assign(image, { newTag, digest });
    merged[position] = image;
  }
  return merged;
}
