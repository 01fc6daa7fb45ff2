import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { fieldOf } from '../../flux/view.js';
import type { ChartSpec } from '../../flux/views/helm-chart.js';
import type { BuiltObject, RepositoryFile } from '../../model/build.js';
import type { ValuesLayer } from '../../model/release.js';
import { mergeMaps } from '../../syntax/json-tree.js';
import type { FieldPath } from '../../syntax/json.js';
import { decodeText } from '../../syntax/text.js';
import { type Artifact, clampedPath } from '../artifact.js';
import { fileOf } from '../files.js';
import { CannotCheck, DoesNotRender } from '../stop.js';
import { Chart, readMap } from './chart.js';

// What Flux changes in a chart before Helm gets it: the defaults, and the version.

const VALUES = 'values.yaml';
const VERSION_LINE = /^version:[ \t]+\S.*$/m;

export interface ValuesFile {
  readonly file: RepositoryFile;
  readonly layer: ValuesLayer;
}

/** Paths start at the root of the artifact or, without one, of the chart. `owner` holds the spec. */
export function valuesFilesOf(
  spec: ChartSpec,
  { chart, artifact, owner }: { chart: Chart; artifact: Artifact | undefined; owner: BuiltObject },
): ValuesFile[] {
  return listedFiles(spec).flatMap(({ path, field }) => {
    const fail = (message: string): DoesNotRender =>
      new DoesNotRender([{ object: owner, field, cause: 'chart-invalid', message }]);
    const file = artifact ? artifact.files.get(clampedPath(path)) : chart.files.get(posix.normalize(path));
    const gap = file ? undefined : artifact?.gapAt(clampedPath(path));
    if (gap) throw new CannotCheck(gap.cause, gap.reason);
    if (!file && spec.ignoreMissingValuesFiles) return [];
    if (!file)
      throw fail(`there is no ${path} from the root of the ${artifact ? 'source' : 'chart'}; ${adviceOn(path)}`);

    const text = decodeText(file.read());
    const values = readMap(text);
    if (!values) throw fail(`${path} is no YAML map of values; correct it`);
    if (!chart.files.has(VALUES)) throw fail(`Flux needs a ${VALUES} in the chart to replace; add an empty one`);
    const spotOf: ValuesLayer['spotOf'] = (inner) =>
      file.fetchedFrom ? { object: owner, field } : { object: owner, file, field: inner };
    return {
      file,
      layer: { origin: 'valuesFiles', label: file.path, values, isSecret: false, texts: () => [text], spotOf },
    };
  });

  function adviceOn(path: string): string {
    const inChart = posix.join(clampedPath(spec.chart), path);
    return artifact?.files.has(inChart) ? `write "./${inChart}"` : 'correct the path, or set ignoreMissingValuesFiles';
  }
}

export function listedFiles(spec: ChartSpec): { path: string; field: FieldPath }[] {
  const listed = spec.valuesFiles.map((path = '', position) => ({
    path,
    field: [...fieldOf(spec, 'valuesFiles'), position],
  }));
  return spec.valuesFile ? [{ path: spec.valuesFile, field: fieldOf(spec, 'valuesFile') }, ...listed] : listed;
}

/** `defaults` replace the chart's own, and `build` goes after a `+`. */
export function asPackaged(chart: Chart, build: string, defaults: readonly ValuesFile[] | undefined): Chart {
  if (build === '') return chart;
  const files = new Map(chart.files);
  const change = (path: string, text: string): void => {
    const before = chart.files.get(path) ?? { path, fetchedFrom: chart.name };
    files.set(
      path,
      fileOf({ path: before.path, fetchedFrom: before.fetchedFrom }, () => Buffer.from(text)),
    );
  };

  // Without a version, Helm has something to say about the file as it is.
  if (chart.version !== '') change('Chart.yaml', metadataWith(chart, withBuild(chart.version, build)));
  if (defaults) change(VALUES, JSON.stringify(defaults.map(({ layer }) => layer.values).reduce(mergeMaps, {})));
  return new Chart(files);
}

/** The rest keeps its text where one line holds the version, since Helm's errors name lines. */
function metadataWith(chart: Chart, version: string): string {
  const wanted = { ...chart.mapAt('Chart.yaml'), version };
  const edited = chart.textAt('Chart.yaml').replace(VERSION_LINE, () => `version: "${version}"`);
  return isDeepStrictEqual(readMap(edited), wanted) ? edited : JSON.stringify(wanted);
}

/** Flux prints the version anew, so `v1.2` becomes `1.2.0`. */
function withBuild(version: string, build: string): string {
  const [, major, minor = '0', patch = '0', prerelease = ''] =
    /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(-[^+]*)?/.exec(version) ?? [];
  if (major === undefined) return version;
  return `${[major, minor, patch].map(BigInt).join('.')}${prerelease}+${build}`;
}
