import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import type { BuiltFolder } from '../../model/build.js';
import { listAt } from '../../syntax/json.js';
import type { Artifact } from '../artifact.js';
import type { Inputs } from './inputs.js';
import { listedFilesOf } from './listed-files.js';

// What lies among the things that a kustomization.yaml lists, and is not read.

export function foldersOf({ artifact, configs, files }: Inputs): BuiltFolder[] {
  return configs.flatMap(({ path, value }) => {
    const config = files.get(path);
    if (!config) return [];
    const folder = posix.dirname(path);
    const entries = listAt(value, 'resources').filter((entry) => typeof entry === 'string');
    const below = entries.map((entry) => posix.normalize(entry)).filter((entry) => !entry.startsWith('..'));
    const listed = below.map((entry) => posix.join(folder, entry));
    const manifests = [folder, ...foldersListedByFile(listed, artifact)].flatMap((one) => manifestsIn(one, artifact));
    const paths = [...manifests, ...configsBeside(listed, artifact)].filter((one) => !files.has(one));
    const unread = paths.filter((one) => !listedFilesOf(artifact).has(one));
    return { config, unread: unread.flatMap((one) => artifact.files.get(one) ?? []) };
  });
}

/** One with a kustomization.yaml of its own speaks for itself. */
function foldersListedByFile(listed: readonly string[], artifact: Artifact): string[] {
  const folders = listed.filter((path) => artifact.files.has(path)).map((path) => posix.dirname(path));
  return [...new Set(folders)].filter((folder) => !configIn(folder, artifact));
}

/** Those of the folders beside a listed one. An application with a Flux Kustomization is switched off in this way. */
function configsBeside(listed: readonly string[], artifact: Artifact): string[] {
  const parents = new Set(listed.filter((path) => configIn(path, artifact)).map((path) => posix.dirname(path)));
  const siblings = [...parents].flatMap((parent) => artifact.list(parent).map((name) => posix.join(parent, name)));
  const holdsKustomization = (path: string): boolean =>
    artifact.files.get(path)?.read().includes('kustomize.toolkit.fluxcd.io/v') ?? false;
  return siblings
    .filter((folder) => !listed.includes(folder) && !manifestsIn(folder, artifact).some(holdsKustomization))
    .flatMap((folder) => configIn(folder, artifact) ?? []);
}

function configIn(folder: string, artifact: Artifact): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => posix.join(folder, name)).find((path) => artifact.files.has(path));
}

function manifestsIn(folder: string, artifact: Artifact): string[] {
  const names = artifact.list(folder).filter((name) => /\.ya?ml$/.test(name) && !KUSTOMIZATION_FILES.includes(name));
  return names.map((name) => posix.join(folder, name));
}
