import { posix } from 'node:path';
import { cannotFetch } from '../fetch/fetch-source.js';
import { chartVersionIn } from '../fetch/versions.js';
import type { Files } from '../files.js';
import { CannotCheck } from '../stop.js';
import { Chart } from './chart.js';
import { loadArchive, loadFolder } from './load.js';

const CHART_FILE = /^(?:[^/]+\/)?Chart\.yaml$/;

/**
 * A chart in a folder that stands for a Helm repository or for a chart's artifact. The folder is the chart, or holds
 * it as a folder or a `.tgz`. Rejects with CannotCheck, since the real source may have what the folder lacks.
 */
export async function chartInFolder(
  { regular }: Pick<Files, 'regular'>,
  from: string,
  wanted?: { name: string; range: string },
): Promise<Chart> {
  const mayBeIt = (path: string): boolean => !wanted || path === 'Chart.yaml' || path.startsWith(wanted.name);
  const charts: Chart[] = [];
  try {
    for (const [path, file] of regular) {
      if (!mayBeIt(path)) continue;
      if (CHART_FILE.test(path)) charts.push(new Chart(await loadFolder(regular, posix.dirname(path), from)));
      if (/^[^/]+\.tgz$/.test(path)) charts.push(new Chart(await loadArchive(file.read(), from)));
    }
    const named = charts.filter(({ name }) => !wanted || name === wanted.name);
    const versions = named.map(({ version }) => version);
    const chart =
      wanted && named.length > 0 ? named[versions.indexOf(chartVersionIn(versions, wanted.range))] : named[0];
    if (chart) return chart;
    throw new CannotCheck(
      'source',
      `${from} holds no chart${wanted ? ` ${wanted.name}` : ''}; pass its folder with --source`,
    );
  } catch (error) {
    throw cannotFetch(error, `a chart from the folder for ${from}`, 'pass another with --source');
  }
}
