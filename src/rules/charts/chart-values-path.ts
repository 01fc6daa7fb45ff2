import { posix } from 'node:path';
import type { ObjectRule } from '../../model/rule.js';
import { chartOf, climbsOut, isPackaged, withinArtifact } from './chart-spec.js';

export const chartValuesPath: ObjectRule = {
  id: 'chart-values-path',
  summary: 'A path in valuesFiles starts elsewhere than Flux starts it',
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  *check(subject) {
    const { chart, source, files } = chartOf(subject);
    if (!chart || !source || files.length === 0) return;

    const folder = isPackaged(chart) ? '' : withinArtifact(chart);
    // Whoever spells out the chart's folder once knows where paths start, and may mean a file at the root.
    const knowsRoot = files.some(({ path }) => path === undefined || withinArtifact(path).startsWith(`${folder}/`));
    for (const { field, path } of files) {
      if (!path) continue;
      if (path.includes('://')) {
        yield { field, message: 'Flux fetches no URL here; put the values in a ConfigMap and use valuesFrom' };
        continue;
      }
      const message = source === 'files' ? problemInSource(path, folder, knowsRoot) : problemInPackage(path, chart);
      if (message) yield { field, message };
    }
  },
};

function problemInSource(path: string, folder: string, knowsRoot: boolean): string | undefined {
  const read = withinArtifact(path);
  const meant = withinArtifact(posix.join(folder, path));
  const looksRelative = climbsOut(path) || (!knowsRoot && !read.includes('/') && !path.startsWith('/'));
  if (!looksRelative || read === meant) return undefined;
  return `the path starts at the source's root, not at the chart; write ${JSON.stringify(`./${meant}`)}`;
}

function problemInPackage(path: string, chart: string): string | undefined {
  const folders = posix.dirname(path).split('/');
  if (!path.startsWith('/') && !climbsOut(path) && folders.at(-1) !== posix.basename(chart)) return undefined;
  const name = JSON.stringify(posix.basename(path));
  return `with a HelmRepository the path starts inside the chart's package; write ${name}, or use valuesFrom`;
}
