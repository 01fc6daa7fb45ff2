import type { Place } from '../../model/build.js';
import { type FieldPath, isObject, type Json, type JsonObject } from '../../syntax/json.js';

/** A kustomization.yaml. kustomize is given `value` and not the file, so it sees exactly what was inspected. */
export interface Config {
  /** In the artifact. */
  readonly path: string;
  readonly value: JsonObject;
  /** Where a field was written: in the file, or in the Flux Kustomization that adds it. */
  placeOf(field: FieldPath): Place;
}

const PLUGIN_LISTS = ['generators', 'transformers', 'validators'];
export const GENERATOR_LISTS = ['configMapGenerator', 'secretGenerator'];
export const PATCH_LISTS = ['patchesStrategicMerge', 'patches', 'patchesJson6902'];
const FILE_LISTS = ['crds', 'configurations'];

const KEYS_WITH_ENTRIES = [...GENERATOR_LISTS, 'patches', 'patchesJson6902', 'replacements', 'openapi'];
const KEYS = [...KEYS_WITH_ENTRIES, ...PLUGIN_LISTS, ...FILE_LISTS, ...PATCH_LISTS, 'resources', 'bases', 'components'];
const ENTRY_KEYS = ['path', 'files', 'envs', 'env', 'patch', 'target'];

/** Go takes a key in any case, Unicode's look-alikes included. */
export function foldKey(key: string): string {
  return key.normalize('NFKC').toLowerCase();
}

/** Spells the keys that name files in one way, for the code that reads them by name. */
export function withUsualKeys(config: JsonObject): JsonObject {
  const usual = respell(config, KEYS);
  const respellEntry = (entry: Json): Json => (isObject(entry) ? respell(entry, ENTRY_KEYS) : entry);
  for (const key of KEYS_WITH_ENTRIES) {
    const value = usual[key];
    if (value !== undefined) usual[key] = Array.isArray(value) ? value.map(respellEntry) : respellEntry(value);
  }
  return usual;
}

function respell(object: JsonObject, known: readonly string[]): JsonObject {
  const spell = (key: string): string => known.find((usual) => foldKey(usual) === foldKey(key)) ?? key;
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [spell(key), value]));
}
