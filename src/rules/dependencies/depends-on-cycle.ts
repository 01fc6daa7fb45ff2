import type { RelatedRule } from '../../model/rule.js';
import { cycleOf } from './dependency-cycles.js';

export const dependsOnCycle: RelatedRule = {
  id: 'depends-on-cycle',
  summary: 'HelmReleases or Kustomizations depend on each other',
  severity: 'warn',
  kinds: ['HelmRelease', 'Kustomization'],
  needs: 'related',
  *check(subject) {
    const cycle = cycleOf(subject);
    if (!cycle) return;
    const message = `dependsOn forms a cycle (${cycle.members}), so none can become ready first; remove one of the entries`;
    yield { field: cycle.field, message };
  },
};
