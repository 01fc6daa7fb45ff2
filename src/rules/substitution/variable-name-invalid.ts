import { holdsPlaceholder } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { quote } from '../patches/wording.js';

const VALID_NAME = /^[A-Za-z_]\w*$/;

export const variableNameInvalid: BuildRule = {
  id: 'variable-name-invalid',
  summary: 'A postBuild variable, used or not, has a name that Flux refuses',
  severity: 'deny',
  needs: 'build',
  *check({ kustomizations }) {
    for (const { definition, objects } of kustomizations) {
      if (!definition) continue;
      // Flux looks at the names only when it substitutes in some object.
      const variables = objects.find(({ substitution }) => substitution)?.substitution?.variables ?? [];
      for (const { name, field } of variables) {
        if (VALID_NAME.test(name) || holdsPlaceholder(name)) continue;
        const cause = `the key ${quote(name)} is no variable name, so the Kustomization fails even if nothing uses it`;
        yield { object: definition, field, message: `${cause}; use letters, digits and "_", and no digit first` };
      }
    }
  },
};
