import type { BuiltFolder, BuiltPatch, Origin, Place, RepositoryFile } from '../../model/build.js';
import { type FieldPath, isObject, type JsonObject, valueAt } from '../../syntax/json.js';
import { type Artifact, clampedPath } from '../artifact.js';
import { CannotCheck, DoesNotBuild } from '../stop.js';
import { explainFailure, fieldsNamed } from './failure.js';
import { asKustomizeSpec, configPathIn, editedByFlux, generatedConfig } from './flux-config.js';
import { foldersOf } from './folders.js';
import { Inputs, needsRemote, readConfig } from './inputs.js';
import { whyMissing } from './missing-path.js';
import { originsOf } from './origins.js';
import { objectsPrinted } from './printed.js';
import type { Kustomize } from './program.js';
import type { KustomizeResult } from './result.js';

/** An object as kustomize printed it, before Flux's later steps. */
export interface PrintedObject {
  readonly text: string;
  readonly value: JsonObject;
  readonly origin: Origin;
}

export interface PrintedPath {
  readonly objects: readonly PrintedObject[];
  readonly patches: readonly BuiltPatch[];
  readonly folders: readonly BuiltFolder[];
  readonly gitBases: readonly Place[];
  readonly files: readonly RepositoryFile[];
  readonly leftOut: readonly string[];
  /** What it is built without, as the reason of an unchecked entry. */
  readonly gap: string | undefined;
}

export interface PathRequest {
  readonly artifact: Artifact;
  /** The Flux Kustomization. */
  readonly kustomization: JsonObject;
  readonly inSpec: (field: FieldPath) => Place;
  readonly offline: boolean;
  readonly fluxVersion?: string;
}

// No remote resource mends these.
const OF_LOCAL_FILES: readonly KustomizeResult['type'][] = [
  'malformed-yaml',
  'unnamed-object',
  'repeated-key',
  'key-no-text',
  'unknown-field',
  'wrong-field',
  'duplicate-object',
];

/** Flux's steps up to and with kustomize. Throws DoesNotBuild or CannotCheck. */
export async function buildPath(request: PathRequest, kustomize: Kustomize): Promise<PrintedPath> {
  const inputs = inputsOf(request);
  const result = await buildAsFlux(inputs, kustomize);
  const [unfetched] = inputs.unfetched;
  const gap = unfetched && needsRemote(unfetched.url);
  if (result.type !== 'printed') {
    if (gap && !OF_LOCAL_FILES.includes(result.type)) throw new CannotCheck('offline', gap);
    if (result.type === 'unreachable' && inputs.hasRemote) throw new CannotCheck('fetch', result.cause);
    if (valueAt(request.kustomization.spec, 'decryption') && hasEncryptedInput(inputs)) {
      throw new CannotCheck(
        'encrypted',
        'kustomize fails on it, which may be for a file that Flux would first decrypt',
      );
    }
    throw new DoesNotBuild(await explainFailure(result, inputs, kustomize));
  }

  const printed = objectsPrinted(result.output);
  const values = printed.map(({ value }) => value);
  const { origins, patches } = await originsOf(inputs, values, kustomize);
  const objects = printed.map((object, index) => ({ ...object, origin: origins[index] as Origin }));
  const leftOut = inputs.unfetched.flatMap(({ url, isResource }) => (isResource ? url : []));
  const files = [...inputs.files.values()];
  return { objects, patches, folders: foldersOf(inputs), gitBases: inputs.gitBases, files, leftOut, gap };
}

/** Throws DoesNotBuild or CannotCheck. */
export function inputsOf({ artifact, kustomization, inSpec, offline, fluxVersion }: PathRequest): Inputs {
  const spec = asKustomizeSpec(kustomization.spec);
  const folder = clampedPath(spec.path);
  if (!artifact.isFolder(folder)) {
    throw new DoesNotBuild({ ...inSpec(['path']), cause: 'kustomization-path', message: whyMissing(artifact, folder) });
  }
  const path = configPathIn(artifact, folder);
  const gap = path === undefined ? artifact.gapAt(folder, { orBelow: true }) : undefined;
  if (gap) throw new CannotCheck(gap.cause, gap.reason);
  const own = path === undefined ? generatedConfig(artifact, folder, inSpec(['path'])) : readConfig(artifact, path);
  return new Inputs(artifact, editedByFlux(own, spec, { artifact, inSpec, fluxVersion }), { offline });
}

/** In the file that it edits, Flux drops the fields that kustomize would refuse as unknown. */
async function buildAsFlux(inputs: Inputs, kustomize: Kustomize): Promise<KustomizeResult> {
  for (;;) {
    const result = await kustomize.build(inputs);
    if (result.type !== 'unknown-field' || result.folders.length > 0) return result;
    const field = fieldsNamed(result.key, inputs.root.value).at(-1);
    const parent = field && valueAt(inputs.root.value, ...field.slice(0, -1));
    if (!isObject(parent)) return result;
    delete parent[result.key];
  }
}

// Flux decrypts patches and generators' files before the build, and manifests after it.
function hasEncryptedInput({ files, manifests }: Inputs): boolean {
  return [...files].some(([path, file]) => !manifests.has(path) && file.read().includes('ENC[AES256_GCM'));
}
