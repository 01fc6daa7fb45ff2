import { posix } from 'node:path';
import type { Place, RepositoryFile } from '../../model/build.js';
import type { ReleaseFault } from '../../model/release.js';
import { compileRange } from '../../syntax/semver-match.js';
import { parseVersion } from '../../syntax/semver.js';
import { type Artifact, clampedPath } from '../artifact.js';
import { VersionMissing } from '../fetch/failure.js';
import { cannotFetch } from '../fetch/fetch-source.js';
import { whyMissing } from '../kustomize/missing-path.js';
import { CannotCheck, DoesNotRender } from '../stop.js';
import type { ChartSupply } from './chart-supply.js';
import { Chart, type ChartFiles, type Dependency, versionText } from './chart.js';
import { loadArchive, loadFolder } from './load.js';
import { describeMissing } from './missing-version.js';

/** Why there is no chart at a path. The caller knows which field names it. */
export class NoChartThere extends Error {}

/** What source-controller packages from a path in a GitRepository or Bucket. `from` names that source. */
export async function chartInArtifact(
  artifact: Artifact,
  path: string,
  { from, supply }: { from: string; supply: ChartSupply },
): Promise<Chart> {
  const own = new Chart(await filesAt(artifact, path, from));
  // An archive is taken as it is.
  if (!artifact.isFolder(path)) return own;

  const present = own.subchartsOf('').map(({ name }) => name);
  const wanted = own.dependenciesOf('', { locked: true });
  if (present.length === wanted.length) return own;
  const files = new Map<string, RepositoryFile>(own.files);
  for (const [position, dependency] of wanted.entries()) {
    if (present.includes(dependency.name ?? '')) continue;
    const added = await dependencyOf(dependency, { own, artifact, path, from, supply });
    const folder = folderFor(dependency, position, files);
    for (const [inner, file] of added) files.set(`${folder}/${inner}`, file);
  }
  return new Chart(files);
}

/** Helm goes by Chart.yaml, but messages show the folder, so it has the dependency's name where that is free. */
function folderFor({ name = '' }: Dependency, position: number, files: ChartFiles): string {
  const folder = `charts/${name}`;
  const isFree = /^[a-z0-9][\w-]*$/i.test(name) && !files.has(`${folder}/Chart.yaml`);
  return isFree ? folder : `charts/dependency-${position}`;
}

async function filesAt(artifact: Artifact, path: string, from: string): Promise<ChartFiles> {
  const gap = artifact.gapAt(path, { orBelow: true });
  const archive = artifact.files.get(path);
  const isChart = artifact.files.has(posix.join(path, 'Chart.yaml'));
  if (gap && !artifact.isFolder(gap.folder)) throw new CannotCheck(gap.cause, gap.reason);
  if (archive && !/\.(?:ya?ml|json)$/.test(path)) return loadArchive(archive.read(), from);
  if (isChart) return loadFolder(artifact.files, path, from);
  if (!artifact.isFolder(path)) throw new NoChartThere(whyNoFolder(artifact, path));
  const below = [...artifact.files.keys()].find((one) => one.startsWith(`${path}/`) && one.endsWith('/Chart.yaml'));
  throw new NoChartThere(`${path} has no Chart.yaml; ${below ? `write "./${posix.dirname(below)}"` : 'name a chart'}`);
}

/** People write a chart's name, as for a HelmRepository, where a path is wanted. */
function whyNoFolder(artifact: Artifact, path: string): string {
  const why = whyMissing(artifact, path);
  const [only, second] = [...artifact.files.keys()].filter((one) => one.endsWith(`/${path}/Chart.yaml`));
  if (!only || second || !why.includes('does not exist')) return why;
  return `${path} does not exist; the path starts at the source's root, so write "./${posix.dirname(only)}"`;
}

interface Dependent {
  readonly own: Chart;
  readonly artifact: Artifact;
  readonly path: string;
  readonly from: string;
  readonly supply: ChartSupply;
}

async function dependencyOf(dependency: Dependency, dependent: Dependent): Promise<ChartFiles> {
  const { own, artifact, path, from, supply } = dependent;
  const { name = '', repository = '' } = dependency;
  const range = versionText(dependency.version);
  const fail = (cause: ReleaseFault['cause'], key: string, message: string): DoesNotRender =>
    new DoesNotRender([{ ...placeOf(own, name, key), cause, message }]);
  if (/^(?:@|alias:)/.test(repository)) {
    throw fail('chart-invalid', 'repository', `Flux knows no repository by a name; write the URL of ${name}'s`);
  }

  try {
    if (repository !== '' && !repository.startsWith('file://')) {
      return (await supply.fromRepository(repository, name, range || '*')).files;
    }
    // As Flux does, `..` stops at the source's root.
    const folder = clampedPath(posix.join(path, repository.slice('file://'.length) || `charts/${name}`));
    const local = new Chart(await filesAt(artifact, folder, from));
    const version = parseVersion(local.version);
    if (version && compileRange(range)?.(version)) return local.files;
    throw fail('chart-invalid', 'version', `${folder} is at ${local.version}, not in "${range}"; change either`);
  } catch (error) {
    if (error instanceof NoChartThere) throw fail('chart-not-found', 'repository', `for ${name}, ${error.message}`);
    if (error instanceof VersionMissing)
      throw fail('chart-not-found', 'version', describeMissing(error, name, 'its repository'));
    throw cannotFetch(error, `the dependency ${name} from ${repository}`, `commit it in ${path}/charts`);
  }
}

function placeOf(chart: Chart, name: string, key: string): Place {
  const position = chart.dependenciesOf('').findIndex((one) => one.name === name);
  const file = chart.files.get('requirements.yaml') ?? chart.files.get('Chart.yaml');
  return { file, field: ['dependencies', position, key] };
}
