import { type FieldPath, isObject, type Json, type JsonObject } from '../../syntax/json.js';
import { foldKey } from './config.js';

// The fields of kustomize 5.8, by what it does with their text: `api/types` and `api/internal/builtins`. A later
// kustomize may load a file or a URL from a field that is not here, so such a field reaches it without its value.

/**
 * - `file`: a path or a URL.
 * - `keyed-file`: the same, with an optional `KEY=` before it.
 * - `patch`: a merge patch, or else a file.
 * - `base`: a file, a folder or a Git repository.
 * - `plugin`: a plugin's configuration, or else a base that holds some.
 */
export type Reference = 'file' | 'keyed-file' | 'patch' | 'base' | 'plugin';

/** Of a map, or of each map in a list. Nothing at or below a `data` field is loaded. */
export interface Fields {
  readonly [key: string]: Reference | 'data' | Fields | undefined;
}

function data(keys: string): Fields {
  return Object.fromEntries(keys.split(' ').map((key) => [key, 'data']));
}

const HEADER = data('apiVersion kind metadata');
const PATCH: Fields = { ...data('patch target options'), path: 'file' };
const REPLACEMENT: Fields = { ...data('source sourceValue targets'), path: 'file' };
const GENERATOR: Fields = {
  ...data('name namespace behavior literals options type'),
  env: 'file',
  files: 'keyed-file',
  envs: 'file',
};
// Flux does not enable Helm, and kustomize says so whatever these hold.
const HELM: Fields = {};

export const KUSTOMIZATION: Fields = {
  ...HEADER,
  ...data('namePrefix nameSuffix namespace commonLabels labels commonAnnotations images imageTags replicas vars'),
  ...data('sortOptions generatorOptions buildMetadata'),
  resources: 'base',
  bases: 'base',
  components: 'base',
  generators: 'plugin',
  transformers: 'plugin',
  validators: 'plugin',
  crds: 'file',
  configurations: 'file',
  patches: PATCH,
  patchesJson6902: PATCH,
  replacements: REPLACEMENT,
  patchesStrategicMerge: 'patch',
  configMapGenerator: GENERATOR,
  secretGenerator: GENERATOR,
  openapi: { version: 'data', path: 'file' },
  helmGlobals: HELM,
  helmCharts: HELM,
  helmChartInflationGenerator: HELM,
};

const BUILT_IN_PLUGINS = new Map<unknown, Fields>([
  ['AnnotationsTransformer', data('annotations fieldSpecs')],
  ['ConfigMapGenerator', GENERATOR],
  ['IAMPolicyGenerator', data('cloud kubernetesService serviceAccount')],
  ['ImageTagTransformer', data('imageTag fieldSpecs')],
  ['LabelTransformer', data('labels fieldSpecs')],
  ['NamespaceTransformer', data('fieldSpecs unsetOnly setRoleBindingSubjects')],
  ['PatchJson6902Transformer', { ...data('target jsonOp'), path: 'file' }],
  ['PatchStrategicMergeTransformer', { patches: 'data', paths: 'patch' }],
  ['PatchTransformer', PATCH],
  ['PrefixSuffixTransformer', data('prefix suffix fieldSpecs')],
  ['PrefixTransformer', data('prefix fieldSpecs')],
  ['ReplacementTransformer', { replacements: REPLACEMENT }],
  ['ReplicaCountTransformer', data('replica fieldSpecs')],
  ['SecretGenerator', GENERATOR],
  ['SuffixTransformer', data('suffix fieldSpecs')],
  ['ValueAddTransformer', { ...data('value targets'), targetFilePath: 'file' }],
]);

/** Of any other plugin, kustomize gets just enough to refuse it, as Flux does. */
export function fieldsOfPlugin({ kind }: JsonObject): Fields {
  return { ...HEADER, ...BUILT_IN_PLUGINS.get(kind) };
}

/** Gives the text to pass on in place of one that kustomize may load. */
export type Inspect = (text: string, reference: Reference, field: FieldPath) => string;

/** What kustomize is given of a map. An unknown key stays, since a kustomization with one must still be refused. */
export function inspected(map: JsonObject, fields: Fields, inspect: Inspect): JsonObject {
  function passOn(value: Json | undefined, known: Fields[string], field: FieldPath): Json {
    if (value === undefined || known === undefined) return null;
    if (known === 'data') return value;
    if (Array.isArray(value)) return value.map((item, position) => passOn(item, known, [...field, position]));
    if (isObject(value)) {
      const inner = typeof known === 'string' ? {} : known;
      const entries = Object.entries(value).filter(([, item]) => item !== undefined);
      return Object.fromEntries(
        entries.map(([key, item]) => [key, passOn(item, fieldAt(inner, key), [...field, key])]),
      );
    }
    // Go refuses a text where it wants a map.
    return typeof value === 'string' && typeof known === 'string' ? inspect(value, known, field) : value;
  }
  return passOn(map, fields, []) as JsonObject;
}

function fieldAt(fields: Fields, key: string): Fields[string] {
  if (Object.hasOwn(fields, key)) return fields[key];
  const folded = foldKey(key);
  return Object.entries(fields).find(([name]) => name.toLowerCase() === folded)?.[1];
}
