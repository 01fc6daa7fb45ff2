import type { ObjectRule } from '../../model/rule.js';
import { valueAt } from '../../syntax/json.js';
import { isFragment } from '../unfinished.js';
import { chartSpecOf, valuesFilesOf } from './chart-spec.js';

export const chartValuesStale: ObjectRule = {
  id: 'chart-values-stale',
  summary: 'Edits to valuesFiles in Git are ignored until the chart gets a new version',
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  *check(subject) {
    const spec = chartSpecOf(subject);
    const field = [...spec.field, 'reconcileStrategy'];
    if (spec.source !== 'files' || (valueAt(subject.object, ...field) ?? 'ChartVersion') !== 'ChartVersion') return;
    if (valuesFilesOf(subject, spec).length === 0 || isFragment(subject)) return;
    yield {
      field,
      message:
        'an edit to valuesFiles is ignored until Chart.yaml has a new version; write reconcileStrategy: Revision',
    };
  },
};
