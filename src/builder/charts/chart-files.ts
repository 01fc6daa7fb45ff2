import { posix } from 'node:path';
import type { RepositoryFile } from '../../model/build.js';
import { oncePer, oncePerKey } from '../../syntax/memoize.js';
import { decodeText } from '../../syntax/text.js';
import { type Artifact, clampedPath } from '../artifact.js';

// Which files of a source go into a chart, told without loading it, since that may fetch its dependencies.

const LISTS = ['Chart.yaml', 'Chart.lock', 'requirements.yaml', 'requirements.lock'];
const LOCAL_DEPENDENCY = /file:\/\/([^\s"',}]*)/g;
const REMOTE_DEPENDENCY = /repository["']?:\s*["']?(?:https?|oci):/;

export interface ChartFiles {
  readonly files: readonly RepositoryFile[];
  /** All of them as one text. Undefined where a part is packed, or is fetched. */
  readonly text: () => string | undefined;
}

// Hundreds of releases may share one chart.
const gathered = oncePerKey<ChartFiles>();

export function chartFilesAt(artifact: Artifact, path: string): ChartFiles {
  return gathered(artifact, path, () => gather(artifact, path));
}

function gather(artifact: Artifact, start: string): ChartFiles {
  const paths = new Set([start]);
  const files: RepositoryFile[] = [];
  let isReadable = true;
  // It also visits the entries that it adds.
  for (const path of paths) {
    for (const name of artifact.list(path)) paths.add(posix.join(path, name));
    const file = artifact.files.get(path);
    if (!file) continue;
    files.push(file);
    const list = LISTS.includes(posix.basename(path)) ? decodeText(file.read()) : '';
    for (const folder of localDependenciesIn(list, posix.dirname(path))) paths.add(folder);
    if (path === start || path.endsWith('.tgz') || REMOTE_DEPENDENCY.test(list)) isReadable = false;
  }
  let text: string | undefined;
  const read = (): string => (text ??= files.map((file) => decodeText(file.read())).join('\n'));
  return { files, text: () => (isReadable ? read() : undefined) };
}

function localDependenciesIn(list: string, folder: string): string[] {
  return [...list.matchAll(LOCAL_DEPENDENCY)].map(([, path = '']) => clampedPath(posix.join(folder, path)));
}

/** The folders of all the charts that an artifact has. */
export const chartFoldersIn = oncePer(({ files }: Artifact): string[] =>
  [...files.keys()].filter((path) => posix.basename(path) === 'Chart.yaml').map((path) => posix.dirname(path)),
);
