import { fieldOf, isSet } from '../../flux/view.js';
import { asImagePolicy } from '../../flux/views/image-policy.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment } from '../unfinished.js';

// The order of image-reflector-controller's PolicerFromSpec.
const PRECEDENCE = ['semver', 'alphabetical', 'numerical'] as const;

export const imagePolicyChoice: ObjectRule = {
  id: 'image-policy-choice',
  summary: 'An ImagePolicy has no way to order tags, or more than one',
  severity: 'deny',
  kinds: ['ImagePolicy'],
  *check(subject) {
    const { policy } = asImagePolicy(subject.object).spec;
    const [winner, ...others] = PRECEDENCE.filter((name) => isSet(policy[name]));
    if (!winner && !isFragment(subject)) {
      yield { field: fieldOf(policy), message: 'nothing orders the tags; set semver, alphabetical or numerical' };
    }
    for (const name of others) {
      const message = `policy.${winner} wins, so this is ignored; keep only one of them`;
      yield { field: fieldOf(policy, name), message, doubtful: true };
    }
  },
};
