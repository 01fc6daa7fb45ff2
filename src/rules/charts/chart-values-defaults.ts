import { posix } from 'node:path';
import type { ObjectRule } from '../../model/rule.js';
import { chartOf, isPackaged, withinArtifact } from './chart-spec.js';

export const chartValuesDefaults: ObjectRule = {
  id: 'chart-values-defaults',
  summary: "valuesFiles leaves out the chart's own values.yaml, or lets it override the other files",
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  *check(subject) {
    const { chart, source, files } = chartOf(subject);
    const [first] = files;
    if (!chart || !source || !first || isPackaged(chart) || files.some(({ path }) => !path)) return;

    const defaults = withinArtifact(posix.join(source === 'files' ? chart : '', 'values.yaml'));
    const paths = files.map(({ path = '' }) => withinArtifact(path));
    const misplaced = files[paths.indexOf(defaults)];
    if (misplaced && misplaced !== first) {
      const message = "later files win, so the chart's defaults override the files above; move this one to the top";
      yield { field: misplaced.field, message };
    } else if (!paths.some((path) => posix.basename(path) === 'values.yaml')) {
      const message = `the files replace the chart's default values; list ${JSON.stringify(defaults)} first to keep them`;
      yield { field: first.field, message };
    }
  },
};
