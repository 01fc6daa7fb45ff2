import { posix } from 'node:path';
import { kindOf } from '../flux/kinds.js';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import { shape, text, type ViewOf } from '../flux/view.js';
import { asRepository } from '../flux/views/git-repository.js';
import type { RepositoryFile } from '../model/build.js';
import { formatId, idOf } from '../model/object-id.js';
import type { JsonObject } from '../syntax/json.js';
import { clampedPath, isWithin } from './artifact.js';
import type { Files } from './files.js';
import { pathOf, sourceOf } from './kustomization/following.js';
import { inputsOf } from './kustomize/build-path.js';
import type { Inputs } from './kustomize/inputs.js';
import { repositoryOf } from './remote-url.js';
import { plainArtifactOf } from './sources.js';
import { stopOf } from './stop.js';
import { type Written, writtenIn } from './written-objects.js';

const instance = shape({
  sync: shape({ kind: text, name: text, path: text, url: text, ref: text }),
  distribution: shape({ version: text }),
});
export type Instance = ViewOf<typeof instance>;

// A FluxInstance, a release of flux-operator's chart for one, and a file with that chart's values.
const asInstance = shape({ spec: instance }).view;
const asValues = shape({ instance, spec: shape({ path: text, values: shape({ instance }) }) }).view;

const WORDS_OF_A_KUSTOMIZATION = ['kustomize.toolkit.fluxcd.io/', 'Kustomization'];
const WORDS_OF_AN_INSTANCE = ['sync', 'path'];

/** A path that Flux syncs, and the file that says so. */
interface Sync {
  readonly path: string;
  readonly saidIn: string;
}

/** The entries that lie below one source's root. */
export interface Layout {
  /** That root, as a path among the files. */
  readonly folder: string;
  /** As paths from that root. */
  readonly entries: readonly string[];
}

export function instanceOf(value: JsonObject): Instance | undefined {
  if (value.kind === 'FluxInstance') return asInstance(value).spec;
  const { instance: own, spec } = asValues(value);
  return [own, spec.values.instance].find(({ sync, distribution }) => sync.path ?? distribution.version);
}

/** Where the entries are: at the top or, failing that, below each subfolder that a source may start at. */
export function layoutsIn(files: Files, remoteUrls: readonly string[]): Layout[] {
  const written = [...writtenIn(files.regular, [WORDS_OF_A_KUSTOMIZATION, WORDS_OF_AN_INSTANCE])];
  const named = namedSyncs(files, written);
  const kustomizations = written.filter(isKustomization);
  const layoutAt = (folder: string): Layout => {
    const isThere = ({ path, saidIn }: Sync): boolean =>
      isWithin(saidIn, folder) && existsIn(files, posix.join(folder, path));
    const ofNames = named.filter(isThere).map(({ path }) => path);
    const ofRoots = kustomizations
      .filter((one) => isRoot(one, { files, folder, kustomizations, named: ofNames, remoteUrls }))
      .map(({ value }) => pathOf(value));
    // One without a path is more often a base that gets it from a patch.
    const entries = [...ofNames, ...ofRoots.filter((path) => path !== '.')];
    return { folder, entries: [...new Set(entries.length > 0 ? entries : ofRoots)].sort() };
  };

  const top = layoutAt('.');
  if (top.entries.length > 0) return [top];
  const syncs = [...named, ...kustomizations.map(({ value, path }) => ({ path: pathOf(value), saidIn: path }))];
  const folders = new Set(syncs.flatMap((sync) => startOf(sync, files) ?? []));
  return [...folders].map(layoutAt).filter(({ entries }) => entries.length > 0);
}

/** The paths that bootstrap's root Kustomizations and flux-operator sync, whether or not they exist here. */
export function namedEntries(files: Files): string[] {
  const written = [...writtenIn(files.regular, [WORDS_OF_A_KUSTOMIZATION, WORDS_OF_AN_INSTANCE])];
  return namedSyncs(files, written).map(({ path }) => path);
}

/** The `spec.path` of each Kustomization in the folder, and then in its bases, but for those that name no subfolder. */
export function* pathsWrittenIn(files: Files, folder: string): Iterable<string> {
  yield* pathsIn([...files.regular].filter(([path]) => isWithin(path, folder)));
  yield* pathsIn([...(inputsAt(folder, files)?.files ?? [])].filter(([path]) => !isWithin(path, folder)));
}

function* pathsIn(files: Iterable<[string, RepositoryFile]>): Iterable<string> {
  for (const one of writtenIn(files, [WORDS_OF_A_KUSTOMIZATION])) {
    if (isKustomization(one) && pathOf(one.value) !== '.') yield pathOf(one.value);
  }
}

/** Undefined where the folder does not build. */
function inputsAt(path: string, files: Files): Inputs | undefined {
  const artifact = plainArtifactOf(files);
  try {
    return inputsOf({ artifact, kustomization: { spec: { path } }, inSpec: () => ({ field: [] }), offline: false });
  } catch (error) {
    // It throws any other error again.
    stopOf(error);
    return undefined;
  }
}

export function existsIn({ regular }: Files, folder: string): boolean {
  for (const path of regular.keys()) if (path !== folder && isWithin(path, folder)) return true;
  return false;
}

function isKustomization({ value }: Written): boolean {
  return kindOf(value) === 'Kustomization';
}

function namedSyncs({ regular }: Files, written: readonly Written[]): Sync[] {
  const syncs = written.flatMap(({ value, path: saidIn }) => {
    const path = entryNamedBy(value);
    return path === undefined ? [] : { path: clampedPath(path), saidIn };
  });
  // Before a cluster is bootstrapped, that file is a placeholder.
  const placeholders = [...regular.keys()]
    .filter((path) => path.endsWith('flux-system/gotk-sync.yaml') && !syncs.some(({ saidIn }) => saidIn === path))
    .map((saidIn) => ({ path: posix.dirname(posix.dirname(saidIn)), saidIn }));
  return [...syncs, ...placeholders];
}

function entryNamedBy(value: JsonObject): string | undefined {
  const isBootstraps =
    kindOf(value) === 'Kustomization' && nameOf(value) === 'flux-system' && namespaceOf(value) === 'flux-system';
  return isBootstraps ? asValues(value).spec.path : instanceOf(value)?.sync.path;
}

/** The nearest folder above the file from which the path exists. */
function startOf({ path, saidIn }: Sync, files: Files): string | undefined {
  if (path === '.') return undefined;
  for (let folder = posix.dirname(saidIn); folder !== '.'; folder = posix.dirname(folder)) {
    if (plainArtifactOf(files).isFolder(posix.join(folder, path))) return folder;
  }
  return undefined;
}

interface Surroundings {
  readonly files: Files;
  /** Where the source is taken to start. */
  readonly folder: string;
  readonly kustomizations: readonly Written[];
  /** The entries that are found by a name. */
  readonly named: readonly string[];
  readonly remoteUrls: readonly string[];
}

/** Flux knows no special name. A root is a Kustomization that applies its own file, and lies in no other's path. */
function isRoot(own: Written, { files, folder, kustomizations, named, remoteUrls }: Surroundings): boolean {
  const path = pathOf(own.value);
  const target = posix.join(folder, path);
  if (!isWithin(own.path, target) || named.some((entry) => isWithin(path, entry))) return false;
  // Any repository has a top folder, so that path alone says nothing.
  if (path === '.' && (folder !== '.' || !hasRemoteAsSource(own.value, files, remoteUrls))) return false;

  const source = formatId(sourceOf(own.value));
  const isAbove = ({ value }: Written): boolean => {
    const hasOtherPath = asValues(value).spec.path !== undefined && pathOf(value) !== path;
    return hasOtherPath && isWithin(path, pathOf(value)) && formatId(sourceOf(value)) === source;
  };
  if (kustomizations.some(isAbove)) return false;
  // A root that does not build must be reported, and not passed over.
  return inputsAt(target, files)?.manifests.has(own.path) ?? true;
}

function hasRemoteAsSource(kustomization: JsonObject, { regular }: Files, remoteUrls: readonly string[]): boolean {
  const { kind, name } = sourceOf(kustomization);
  const remotes = remoteUrls.map(repositoryOf);
  return [...writtenIn(regular, [[kind, name, 'url']])].some(({ value }) => {
    const { url = '' } = asRepository(value).spec;
    return value.kind === kind && idOf(value).name === name && remotes.includes(repositoryOf(url));
  });
}
