import type { RelatedRule } from '../../model/rule.js';
import { cycleOf } from './dependency-cycles.js';

export const includeCycle: RelatedRule = {
  id: 'include-cycle',
  summary: 'GitRepositories include each other',
  severity: 'warn',
  kinds: ['GitRepository'],
  needs: 'related',
  *check(subject) {
    const cycle = cycleOf(subject);
    if (!cycle) return;
    const message = `the includes form a cycle (${cycle.members}), so each needs its own artifact; remove one of them`;
    yield { field: cycle.field, message };
  },
};
