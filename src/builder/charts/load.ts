import type { RepositoryFile } from '../../model/build.js';
import { FetchFailed } from '../fetch/failure.js';
import { type ChartFiles, fileWith } from './chart.js';
import { readHelmIgnore } from './helmignore.js';

const IGNORE_FILE = '.helmignore';
const SUBCHART_ARCHIVE = /^(?:charts\/[^/]+\/)*charts\/[^/._][^/]*\.tgz$/;
// Helm's own limit for a chart. Here it holds for all its nested archives together.
const MAX_CHART_MIB = 100;
const MAX_ARCHIVES = 500;

/** The files of an archive, with its top folder. Rejects with FetchFailed. */
export async function filesOfArchive(archive: Buffer, from: string): Promise<Map<string, RepositoryFile>> {
  // A repository whose charts are all folders needs no tar.
  const { unpackArchive } = await import('../fetch/archive.js');
  const { files } = await unpackArchive(archive);
  return new Map([...files].map(([path, bytes]) => [path, fileWith(path, bytes, from)]));
}

/** Helm drops the first step of each path in an archive, whatever its name. Its ignore file has done its work. */
export function withoutTopFolder(files: ChartFiles): Map<string, RepositoryFile> {
  const inner = [...files].filter(([path]) => path.includes('/'));
  const chart = new Map(inner.map(([path, file]) => [path.slice(path.indexOf('/') + 1), file]));
  chart.delete(IGNORE_FILE);
  return chart;
}

export async function loadArchive(archive: Buffer, from: string): Promise<ChartFiles> {
  return withSubchartsUnpacked(withoutTopFolder(await filesOfArchive(archive, from)), from);
}

/** The chart in a folder of a source. Throws DoesNotRender. */
export function loadFolder(source: ChartFiles, folder: string, from: string): Promise<ChartFiles> {
  const start = folder === '.' ? '' : `${folder}/`;
  const within = [...source].filter(([path]) => path.startsWith(start));
  const files = new Map(within.map(([path, file]) => [path.slice(start.length), file]));
  const ignoreFile = files.get(IGNORE_FILE);
  const isIgnored = ignoreFile && readHelmIgnore(ignoreFile);
  // Applied here, so that it does not also hide the dependencies that are added later.
  const kept = [...files].filter(([path]) => path !== IGNORE_FILE && !isIgnored?.(path));
  return withSubchartsUnpacked(new Map(kept), from);
}

/** So that the schemas and templates of subcharts can be read before Helm runs. */
export async function withSubchartsUnpacked(packed: ChartFiles, from: string): Promise<ChartFiles> {
  const files = new Map(packed);
  let room = MAX_CHART_MIB * 2 ** 20;
  let archives = 0;
  // It also visits the entries that it adds.
  for (const [path, file] of files) {
    if (!SUBCHART_ARCHIVE.test(path)) continue;
    files.delete(path);
    for (const [inner, unpacked] of withoutTopFolder(await filesOfArchive(file.read(), from))) {
      files.set(`${path}.d/${inner}`, unpacked);
      room -= unpacked.read().length;
    }
    if (room < 0) throw new FetchFailed(`its subcharts take over ${MAX_CHART_MIB} MiB`);
    if (++archives > MAX_ARCHIVES) throw new FetchFailed(`it has over ${MAX_ARCHIVES} subcharts`);
  }
  return files;
}
