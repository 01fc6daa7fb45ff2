import { fieldOf } from '../../flux/view.js';
import { asRepository } from '../../flux/views/git-repository.js';
import type { RelatedRule } from '../../model/rule.js';
import type { JsonObject } from '../../syntax/json.js';
import { chartOf, sourcesOf, waitsForVersion } from './chart-spec.js';

export const includeNotFollowed: RelatedRule = {
  id: 'include-not-followed',
  summary: "Commits to a chart source's includes are ignored until the chart gets a new version",
  severity: 'warn',
  kinds: ['HelmRelease', 'HelmChart'],
  needs: 'related',
  *check(subject) {
    const { spec } = chartOf(subject);
    const { kind, name } = spec.sourceRef;
    if (kind !== 'GitRepository' || !waitsForVersion(spec)) return;
    const repositories = sourcesOf(subject, spec);
    if (repositories.length === 0 || !repositories.every(hasIncludes)) return;

    yield {
      field: fieldOf(spec, 'reconcileStrategy'),
      message: `a commit to an include of GitRepository ${name} is ignored until Chart.yaml has a new version; write reconcileStrategy: Revision`,
    };
  },
};

function hasIncludes(repository: JsonObject): boolean {
  return asRepository(repository).spec.include.length > 0;
}
