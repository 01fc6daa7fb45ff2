import { fieldOf } from '../../flux/view.js';
import type { ObjectRule } from '../../model/rule.js';
import { chartOf } from './chart-spec.js';

export const chartReference: ObjectRule = {
  id: 'chart-reference',
  summary: "A chart's name or path has a form that its source does not take",
  severity: 'deny',
  kinds: ['HelmRelease', 'HelmChart'],
  *check(subject) {
    const { spec, source, chart } = chartOf(subject);
    const message = chart && source && problemWith(chart, source);
    if (message) yield { field: fieldOf(spec, 'chart'), message, evidence: chart };
  },
};

function problemWith(chart: string, source: 'repository' | 'files'): string | undefined {
  if (chart.includes('://'))
    return "the chart is not a URL; put the URL in the source, and only the chart's place here";
  if (source === 'files') return chart.startsWith('/') ? 'Flux refuses an absolute path; put "." in front' : undefined;
  if (/^\.*\//.test(chart)) return "a HelmRepository takes a chart's name, not a path; write the name, or use Git";
  if (/[:@]/.test(chart)) return "a chart's name has no tag or digest; write the name alone, and set version";
  return undefined;
}
