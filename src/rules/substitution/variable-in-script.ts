import { SUBSTITUTE } from '../../flux/post-build.js';
import type { BuildRule } from '../../model/rule.js';
import { mayInjectVariables } from '../references/outside-flux.js';
import { otherProgramOf } from './other-program.js';
import { fateOfUndefined, shown, unresolvedUses } from './uses.js';

export const variableInScript: BuildRule = {
  id: 'variable-in-script',
  summary: "Flux takes a script's or dashboard's variable for its own",
  severity: 'deny',
  needs: 'build',
  *check(build) {
    for (const object of build.objects) {
      for (const use of unresolvedUses(object)) {
        const program = otherProgramOf(object, use);
        if (!program) continue;
        const isUndefined = use.state === 'undefined' && !use.hasDefault && !mayInjectVariables(build);
        const fate = isUndefined ? fateOfUndefined(build) : 'it is gone before that runs';
        const cause = `${shown(object, use.written)} looks meant for ${program}, but postBuild takes it, so ${fate}`;
        const escaped = shown(object, use.written).replace('$', () => '$$');
        yield {
          object,
          field: use.field,
          excerpt: use.written,
          message: `${cause}; write ${escaped}, or annotate the object with ${SUBSTITUTE}: disabled`,
          doubtful: !isUndefined || build.failsOnUndefined !== 'yes',
        };
      }
    }
  },
};
