import { cyclesOf } from '../../flux/dependency-cycles.js';
import type { Rule } from '../../review/rule.js';

export const includeCycle: Rule = {
  id: 'include-cycle',
  summary: 'GitRepositories include each other',
  severity: 'warn',
  kinds: ['GitRepository'],
  needs: 'related',
  *check(subject) {
    for (const { dependency, members } of subject.related ? cyclesOf(subject, subject.related) : []) {
      const message = `the includes form a cycle (${members}), so each needs its own artifact; remove one of them`;
      yield { field: dependency.field, message };
    }
  },
};
