import type { ChangeRule } from '../../model/rule.js';

export const changeMissed: ChangeRule = {
  id: 'change-missed',
  summary: 'An edit that Flux will not notice, such as one to a chart that keeps its version',
  severity: 'warn',
  needs: 'change',
  *check({ releases }) {
    for (const { after, reasons } of releases) {
      for (const { text, at, isMissed } of after ? reasons : []) {
        if (isMissed) yield { object: after?.definition, field: ['spec'], at, message: `Flux will miss this: ${text}` };
      }
    }
  },
};
