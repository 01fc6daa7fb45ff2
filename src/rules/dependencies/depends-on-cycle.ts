import type { RelatedRule } from '../../model/rule.js';
import { cycleOf } from './dependency-cycles.js';

export const dependsOnCycle: RelatedRule = {
  id: 'depends-on-cycle',
  summary: 'HelmReleases or Kustomizations depend on each other',
  severity: 'warn',
  kinds: ['HelmRelease', 'Kustomization'],
  needs: 'related',
  *check(subject) {
    const cycle = cycleOf(subject, subject.related);
    if (!cycle) return;
    const { dependency, members } = cycle;
    const message = `dependsOn forms a cycle (${members}), so none can become ready first; remove one of the entries`;
    yield { field: dependency.field, message };
  },
};
