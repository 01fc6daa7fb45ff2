import { nameOf } from '../../flux/metadata.js';
import type { BuildRule } from '../../model/rule.js';
import { mayInjectVariables } from '../references/outside-flux.js';
import { otherProgramOf } from './other-program.js';
import { fateOfUndefined, nearestVariable, shown, unresolvedUses } from './uses.js';

export const variableUndefined: BuildRule = {
  id: 'variable-undefined',
  summary: 'A postBuild variable that nothing defines',
  severity: 'deny',
  needs: 'build',
  looksAt: 'kustomizations',
  *check(build) {
    if (mayInjectVariables(build)) return;
    for (const object of build.objects) {
      // An emptied description does no harm, and Flux's own CRDs have one.
      if (object.value.kind === 'CustomResourceDefinition' && build.failsOnUndefined !== 'yes') continue;
      for (const use of unresolvedUses(object)) {
        if (use.state !== 'undefined' || use.hasDefault || otherProgramOf(object, use)) continue;
        const meant = nearestVariable(object, use.name);
        const remedy = meant
          ? `did you mean \${${meant}}?`
          : 'define it in postBuild, give it a default with ":=", or write "$${" to keep the text';
        const cause = `${shown(object, use.written)} is no variable of Kustomization ${nameOf(object.applier.value)}`;
        yield {
          object,
          field: use.field,
          excerpt: use.written,
          message: `${cause}, so ${fateOfUndefined(build)}; ${remedy}`,
          doubtful: build.failsOnUndefined !== 'yes',
        };
      }
    }
  },
};
