import type { ObjectChange } from '../model/change.js';
import type { ReleaseChart } from '../model/release.js';
import type { FieldChange } from '../syntax/field-changes.js';

const MAX_LABEL = 63;
// Helm's own conventions for a chart's version and its application's.
const OF_VERSIONS: readonly unknown[] = ['helm.sh/chart', 'app.kubernetes.io/version'];

/** Whether it is a label whose only news is the chart's version. Nearly every chart has some on every object. */
export function repeatsVersion({ field, before, after }: FieldChange, object: ObjectChange): boolean {
  const [old, chart] = [object.before, object.after].map((side) => side?.rendering?.release.chart);
  const isLabel = field.at(-2) === 'labels' && field.at(-3) === 'metadata';
  if (!isLabel || !old || !chart || typeof before !== 'string' || typeof after !== 'string') return false;
  const isOfSubchart = object.after?.rendering?.template.includes('/charts/') ?? false;
  if (isOfSubchart && old.version !== chart.version && OF_VERSIONS.includes(field.at(-1))) return true;
  const forms = formsOf(chart);
  return formsOf(old).some((form, position) => form !== '' && form === before && forms[position] === after);
}

function formsOf({ name, version, fullVersion, appVersion }: ReleaseChart): string[] {
  const versions = [fullVersion, version, fullVersion.replace('+', '_'), fullVersion.replace('+', '-')];
  const labels = versions.flatMap((one) => [one, `${name}-${one}`.slice(0, MAX_LABEL).replace(/-$/, '')]);
  return [...labels, appVersion];
}
