import { fieldOf, shape, text } from '../../flux/view.js';
import type { RelatedRule } from '../../model/rule.js';
import { chartOf, sourcesOf } from './chart-spec.js';

const asHelmRepository = shape({ spec: shape({ type: text }) }).view;

export const chartVersionPartial: RelatedRule = {
  id: 'chart-version-partial',
  summary: 'A version of one or two parts is read as a range, and never pulls the OCI tag of that name',
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  needs: 'related',
  *check(subject) {
    const { spec, source, version = '' } = chartOf(subject);
    const [, numbers, suffix = ''] = /^v?(\d+(?:\.\d+)?)([-+][\w-]+)?$/.exec(version) ?? [];
    if (source !== 'repository' || !numbers) return;

    const repositories = sourcesOf(subject, spec);
    if (repositories.length === 0 || repositories.some((one) => asHelmRepository(one).spec.type !== 'oci')) return;
    const full = `${numbers}${numbers.includes('.') ? '.0' : '.0.0'}${suffix}`;
    yield {
      field: fieldOf(spec, 'version'),
      message: `"${version}" is a range that skips an OCI tag of that name; publish and pin "${full}", or write "${numbers}.x"`,
    };
  },
};
