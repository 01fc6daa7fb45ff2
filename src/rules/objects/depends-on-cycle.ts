import { cyclesOf } from '../../flux/dependency-cycles.js';
import type { Rule } from '../../review/rule.js';

export const dependsOnCycle: Rule = {
  id: 'depends-on-cycle',
  summary: 'HelmReleases or Kustomizations depend on each other',
  severity: 'warn',
  kinds: ['HelmRelease', 'Kustomization'],
  needs: 'related',
  *check(subject) {
    for (const { dependency, members } of subject.related ? cyclesOf(subject, subject.related) : []) {
      const message = `dependsOn forms a cycle (${members}), so none can become ready first; remove one of the entries`;
      yield { field: dependency.field, message };
    }
  },
};
