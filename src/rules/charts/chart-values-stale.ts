import { fieldOf } from '../../flux/view.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment } from '../unfinished.js';
import { chartOf, waitsForVersion } from './chart-spec.js';

export const chartValuesStale: ObjectRule = {
  id: 'chart-values-stale',
  summary: 'Edits to valuesFiles in Git are ignored until the chart gets a new version',
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  *check(subject) {
    const { spec, source, files } = chartOf(subject);
    if (source !== 'files' || files.length === 0 || !waitsForVersion(spec) || isFragment(subject)) return;
    const message =
      'an edit to valuesFiles is ignored until Chart.yaml has a new version; write reconcileStrategy: Revision';
    yield { field: fieldOf(spec, 'reconcileStrategy'), message };
  },
};
