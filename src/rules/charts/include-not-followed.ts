import { namespaceOf } from '../../flux/metadata.js';
import type { RelatedRule } from '../../model/rule.js';
import { type JsonObject, listAt, stringAt, valueAt } from '../../syntax/json.js';
import { likelyTargets } from '../lookup.js';
import { chartSpecOf } from './chart-spec.js';

export const includeNotFollowed: RelatedRule = {
  id: 'include-not-followed',
  summary: "Commits to a chart source's includes are ignored until the chart gets a new version",
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  needs: 'related',
  *check(subject) {
    const { object, related } = subject;
    const { field: spec } = chartSpecOf(subject);
    const field = [...spec, 'reconcileStrategy'];
    if ((valueAt(object, ...field) ?? 'ChartVersion') !== 'ChartVersion') return;

    const kind = stringAt(object, ...spec, 'sourceRef', 'kind');
    const name = stringAt(object, ...spec, 'sourceRef', 'name');
    if (kind !== 'GitRepository' || !name) return;
    const namespace = stringAt(object, ...spec, 'sourceRef', 'namespace') || namespaceOf(object);
    const repositories = likelyTargets(related, object, { kind, name, namespace });
    if (repositories.length === 0 || !repositories.every(hasIncludes)) return;

    yield {
      field,
      message: `a commit to an include of GitRepository ${name} is ignored until Chart.yaml has a new version; write reconcileStrategy: Revision`,
    };
  },
};

function hasIncludes(repository: JsonObject): boolean {
  return listAt(repository, 'spec', 'include').length > 0;
}
