import { fieldOf } from '../../flux/view.js';
import type { ObjectRule } from '../../model/rule.js';
import { chartOf } from './chart-spec.js';

export const chartVersionIgnored: ObjectRule = {
  id: 'chart-version-ignored',
  summary: 'A chart version is set for a source that has no versions',
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  *check(subject) {
    const { spec, source, version } = chartOf(subject);
    if (source !== 'files' || !version) return;
    yield {
      field: fieldOf(spec, 'version'),
      message: 'Flux ignores the version of a chart from Git or a Bucket; remove it, and pin the source instead',
    };
  },
};
