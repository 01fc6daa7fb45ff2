import { posix } from 'node:path';
import type { BuildProblem, Place } from '../../model/build.js';
import { type FieldPath, isObject, type Json, type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import { type Config, GENERATOR_LISTS, PATCH_LISTS } from './config.js';
import { messageFor } from './failure-message.js';
import type { Inputs } from './inputs.js';
import { faultInManifest, untextualKeyFault } from './invalid-file.js';
import type { Kustomize } from './program.js';

// In the order in which kustomize runs them.
const STEP_LISTS = [
  ...GENERATOR_LISTS,
  'helmCharts',
  'generators',
  ...PATCH_LISTS,
  'replicas',
  'images',
  'replacements',
  'transformers',
  'validators',
  'vars',
];
const ABOUT_A_FILE =
  /MalformedYAML|missing (?:Resource )?metadata|missing kind|unmarshal errors|yaml: |not a valid|invalid document separator|wrong Node Kind|unsupported type/i;

interface Step {
  readonly config: Config;
  readonly list: string;
  readonly position: number;
}

/** Turns kustomize's chain of wrapped errors into one line, at the place to change. */
export async function explainFailure(error: string, inputs: Inputs, kustomize: Kustomize): Promise<BuildProblem> {
  const invalid = ABOUT_A_FILE.test(error) && !error.includes('trouble configuring') && invalidManifest(error, inputs);
  if (invalid) return invalid;
  const place =
    placeInConfig(error, inputs) ??
    entryOfWrongKind(error, inputs) ??
    (await failingStep(error, inputs, kustomize)) ??
    configIn(error, inputs).placeOf([]);
  return { ...place, cause: 'build-failed', message: messageFor(error) };
}

function invalidManifest(error: string, { manifests, files }: Inputs): BuildProblem | undefined {
  const isNamed = (path: string): boolean => error.includes(posix.basename(path));
  const paths = [...manifests].sort((one, other) => Number(isNamed(other)) - Number(isNamed(one)));
  for (const path of paths) {
    const file = files.get(path);
    const fault = file && (error.includes('unsupported type') ? untextualKeyFault(file) : faultInManifest(file));
    if (fault) return fault;
  }
  return undefined;
}

/** The innermost kustomization that the error names. */
function configIn(error: string, { configs, root }: Inputs): Config {
  const folder = [...error.matchAll(/(?:target for|accumulation of) path '([^']*)'/g)].at(-1)?.[1];
  return configs.find(({ path }) => posix.dirname(path) === folder) ?? root;
}

function placeInConfig(error: string, inputs: Inputs): Place | undefined {
  const config = configIn(error, inputs);
  const key =
    unknownFieldIn(error) ??
    /Go struct field [\w.]*?(\w+) of type/.exec(error)?.[1] ??
    /^(kind|apiVersion)(?: for \w+)? should be/m.exec(error)?.[1];
  if (key !== undefined) return config.placeOf(fieldsNamed(key, config.value).at(-1) ?? []);

  const repeated = [...error.matchAll(/(?:merging resources from|merging from path) '([^']*)'/g)].at(-1)?.[1];
  if (repeated === undefined) return undefined;
  const folder = posix.dirname(config.path);
  const isRepeated = (entry: Json): boolean => [entry, posix.join(folder, stringAt(entry) ?? '')].includes(repeated);
  const position = listAt(config.value, 'resources').findLastIndex(isRepeated);
  if (position === -1) return undefined;
  // A generated list has no line to point at.
  const file = inputs.files.has(config.path) ? undefined : inputs.files.get(posix.join(folder, repeated));
  return file ? { file, field: [] } : config.placeOf(['resources', position]);
}

/** A Component under `resources`, or a Kustomization under `components`. */
function entryOfWrongKind(error: string, { configs }: Inputs): Place | undefined {
  const [, negated, folder] = /expected kind (!= )?'Component' for path '([^']*)'/.exec(error) ?? [];
  const list = negated ? 'resources' : 'components';
  for (const config of folder === undefined ? [] : configs) {
    const leadsThere = (entry: Json): boolean =>
      posix.resolve('/', posix.dirname(config.path), stringAt(entry) ?? '') === posix.resolve('/', folder ?? '');
    const position = listAt(config.value, list).findIndex(leadsThere);
    if (position !== -1) return config.placeOf([list, position]);
  }
  return undefined;
}

export function unknownFieldIn(error: string): string | undefined {
  return /invalid Kustomization: json: unknown field \\?"([^"\\]*)/.exec(error)?.[1];
}

/** Shallow ones last. */
export function fieldsNamed(key: string, value: Json | undefined, parent: FieldPath = []): FieldPath[] {
  if (Array.isArray(value)) return value.flatMap((item, position) => fieldsNamed(key, item, [...parent, position]));
  if (!isObject(value)) return [];
  const below = Object.entries(value).flatMap(([name, item]) => fieldsNamed(key, item, [...parent, name]));
  return Object.hasOwn(value, key) ? [...below, [...parent, key]] : below;
}

/** kustomize does not say which entry failed. So it is run again on fewer and fewer, halving until one is left. */
async function failingStep(error: string, inputs: Inputs, kustomize: Kustomize): Promise<Place | undefined> {
  const steps = inputs.configs.flatMap((config) =>
    STEP_LISTS.flatMap((list) => listAt(config.value, list).map((_, position): Step => ({ config, list, position }))),
  );
  const failsWithFirst = async (count: number): Promise<boolean> => {
    const printed = await kustomize.build(inputs, (config) => withOnly(steps.slice(0, count), config));
    return printed.error === error;
  };
  let low = 0;
  let high = steps.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (await failsWithFirst(middle)) high = middle;
    else low = middle + 1;
  }
  const step = steps[low - 1];
  return step?.config.placeOf([step.list, step.position]);
}

function withOnly(steps: readonly Step[], config: Config): JsonObject {
  const value = { ...config.value };
  for (const list of STEP_LISTS.filter((name) => Array.isArray(value[name]))) {
    const kept = steps.filter((step) => step.config === config && step.list === list);
    value[list] = listAt(value, list).slice(0, kept.length);
  }
  return value;
}
