import { basename, posix } from 'node:path';
import type { BuildProblem, Place, RepositoryFile } from '../../model/build.js';
import { SETTINGS_FILE } from '../../model/settings.js';
import { type FieldPath, isObject, type Json, listAt, stringAt } from '../../syntax/json.js';
import type { Config } from './config.js';
import { failingStep, pathOfEntry } from './failing-step.js';
import type { Inputs } from './inputs.js';
import { faultInManifest, faultInSettings, repeatedKeyFault, untextualKeyFault } from './invalid-file.js';
import type { Kustomize } from './program.js';
import type { KustomizeRefusal } from './result.js';

/** Puts kustomize's refusal at the place to change. */
export async function explainFailure(
  refusal: KustomizeRefusal,
  inputs: Inputs,
  kustomize: Kustomize,
): Promise<BuildProblem> {
  const config = configIn(refusal, inputs);
  const at = (place: Place): BuildProblem => ({ ...place, cause: 'build-failed', message: refusal.cause });
  const named = namedPlace(refusal, config, inputs);
  if (named) return at(named);

  const manifest = manifestAt(pathOfEntry(config, refusal.entry), inputs);
  if (manifest) return inManifest(refusal, manifest, inputs);
  // kustomize trips on it only when a later step decodes the object, and does not say which.
  const repeated = refusal.type === 'repeated-key' ? firstRepeatedKeyIn(inputs) : undefined;
  if (repeated) return repeated;
  const step = await failingStep(refusal, inputs, kustomize);
  if (!step) return at(config.placeOf([]));
  const added = manifestAt(step.path, inputs);
  return added ? inManifest(refusal, added, inputs) : at(step.config.placeOf([step.list, step.position]));
}

/** The innermost kustomization that kustomize had entered, of those that are not remote. */
function configIn({ folders }: KustomizeRefusal, { configs, root }: Inputs): Config {
  const entered = folders.flatMap((folder) => configs.find(({ path }) => posix.dirname(path) === folder) ?? []);
  return entered.at(-1) ?? root;
}

function namedPlace(refusal: KustomizeRefusal, config: Config, inputs: Inputs): Place | undefined {
  switch (refusal.type) {
    case 'unknown-field':
    case 'wrong-field':
      return config.placeOf(fieldsNamed(refusal.key, config.value).at(-1) ?? []);
    case 'folder-in-wrong-list':
      return entryFor(refusal.listed, refusal.list, config);
    case 'duplicate-object':
      return repeatingEntry(refusal.entry, config, inputs);
    default:
      return undefined;
  }
}

function entryFor(folder: string, list: string, config: Config): Place | undefined {
  const position = listAt(config.value, list).findIndex((entry) => pathOfEntry(config, stringAt(entry)) === folder);
  return position === -1 ? undefined : config.placeOf([list, position]);
}

function repeatingEntry(repeated: string | undefined, config: Config, inputs: Inputs): Place | undefined {
  if (repeated === undefined) return undefined;
  const isRepeated = (entry: Json): boolean => [entry, pathOfEntry(config, stringAt(entry))].includes(repeated);
  const position = listAt(config.value, 'resources').findLastIndex(isRepeated);
  if (position === -1) return undefined;
  // A generated list has no line to point at.
  const file = inputs.files.has(config.path) ? undefined : manifestAt(pathOfEntry(config, repeated), inputs);
  return file ? { file, field: [] } : config.placeOf(['resources', position]);
}

function firstRepeatedKeyIn(inputs: Inputs): BuildProblem | undefined {
  for (const [path, file] of inputs.files) {
    const fault = inputs.manifests.has(path) ? repeatedKeyFault(file) : undefined;
    if (fault) return fault;
  }
  return undefined;
}

function manifestAt(path: string | undefined, { manifests, files }: Inputs): RepositoryFile | undefined {
  return path !== undefined && manifests.has(path) ? files.get(path) : undefined;
}

/** fluxgate's own parser finds the line, where it agrees that the file is at fault. */
function inManifest(
  { type, cause: message }: KustomizeRefusal,
  file: RepositoryFile,
  { artifact }: Inputs,
): BuildProblem {
  if (basename(file.path) === SETTINGS_FILE) return faultInSettings(file, artifact);
  const inFile = { file, field: [], message };
  switch (type) {
    case 'key-no-text':
      return untextualKeyFault(file) ?? { ...inFile, cause: 'build-file-invalid' };
    case 'malformed-yaml':
    case 'unnamed-object':
    case 'repeated-key':
      return faultInManifest(file) ?? { ...inFile, cause: 'build-file-invalid' };
    case 'refused':
      return faultInManifest(file) ?? { ...inFile, cause: 'build-failed' };
    default:
      return { ...inFile, cause: 'build-failed' };
  }
}

/** Shallow ones last. */
export function fieldsNamed(key: string, value: Json | undefined, parent: FieldPath = []): FieldPath[] {
  if (Array.isArray(value)) return value.flatMap((item, position) => fieldsNamed(key, item, [...parent, position]));
  if (!isObject(value)) return [];
  const below = Object.entries(value).flatMap(([name, item]) => fieldsNamed(key, item, [...parent, name]));
  return Object.hasOwn(value, key) ? [...below, [...parent, key]] : below;
}
