import { posix } from 'node:path';
import { KUSTOMIZATION_FILES } from '../../flux/kustomize-config.js';
import type { RepositoryFile } from '../../model/build.js';
import { type JsonObject, listAt } from '../../syntax/json.js';
import { type Artifact, clampedPath } from '../artifact.js';
import { textOf } from '../kustomize/as-written.js';
import { stopOf } from '../stop.js';
import { pathOf } from './following.js';

const WORD = /[^\s"',[\]{}=]+/g;
// A child's folder, or a release's chart. An absolute path is more likely a URL's.
const PATH_FROM_ROOT = /(?<=\b(?:path|chart)["']?:\s*["']?)[^\s"',{}/][^\s"',{}]*/g;

/** What a Kustomization that is not built is meant to read: all in its folder, and all that those files name. */
export function namedFilesOf(kustomization: JsonObject, artifact: Artifact): Set<RepositoryFile> {
  const folder = pathOf(kustomization);
  const components = listAt(kustomization, 'spec', 'components').filter((one) => typeof one === 'string');
  const paths = new Set([folder, ...components.map((one) => clampedPath(`${folder}/${one}`))]);
  const files = new Set<RepositoryFile>();
  // It also visits the entries that it adds.
  for (const path of paths) {
    const file = artifact.files.get(path);
    if (file) files.add(file);
    const named = file ? pathsIn(file, path) : artifact.list(path).map((name) => `${path}/${name}`);
    for (const other of named) paths.add(clampedPath(other));
  }
  return files;
}

function pathsIn(file: RepositoryFile, path: string): string[] {
  const isConfig = KUSTOMIZATION_FILES.includes(posix.basename(path));
  const text = isConfig || /\.ya?ml$/.test(path) ? readableTextOf(file).replace(/(?:^|\s)#.*/g, '') : '';
  const beside = isConfig || text.includes('builtin') ? (text.match(WORD) ?? []) : [];
  const fromRoot = text.includes('.toolkit.fluxcd.io/') ? (text.match(PATH_FROM_ROOT) ?? []) : [];
  return [...beside.map((word) => `${posix.dirname(path)}/${word}`), ...fromRoot];
}

function readableTextOf(file: RepositoryFile): string {
  try {
    return textOf(file);
  } catch (error) {
    stopOf(error);
    return '';
  }
}
