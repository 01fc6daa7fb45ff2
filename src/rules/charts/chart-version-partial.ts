import { namespaceOf } from '../../flux/metadata.js';
import type { RelatedRule } from '../../model/rule.js';
import { stringAt } from '../../syntax/json.js';
import { likelyTargets } from '../lookup.js';
import { chartSpecOf } from './chart-spec.js';

export const chartVersionPartial: RelatedRule = {
  id: 'chart-version-partial',
  summary: 'A version of one or two parts is read as a range, and never pulls the OCI tag of that name',
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  needs: 'related',
  *check(subject) {
    const { object, related } = subject;
    const { field, source, version = '' } = chartSpecOf(subject);
    const [, numbers, suffix = ''] = /^v?(\d+(?:\.\d+)?)([-+][\w-]+)?$/.exec(version) ?? [];
    const name = stringAt(object, ...field, 'sourceRef', 'name');
    if (source !== 'repository' || !numbers || !name) return;

    const namespace = stringAt(object, ...field, 'sourceRef', 'namespace') || namespaceOf(object);
    const repositories = likelyTargets(related, object, { kind: 'HelmRepository', name, namespace });
    if (repositories.length === 0 || repositories.some((one) => stringAt(one, 'spec', 'type') !== 'oci')) return;
    const full = `${numbers}${numbers.includes('.') ? '.0' : '.0.0'}${suffix}`;
    yield {
      field: [...field, 'version'],
      message: `"${version}" is a range that skips an OCI tag of that name; publish and pin "${full}", or write "${numbers}.x"`,
    };
  },
};
