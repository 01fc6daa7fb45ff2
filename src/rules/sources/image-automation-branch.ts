import { fieldOf, isSet } from '../../flux/view.js';
import { asImageAutomation } from '../../flux/views/image-automation.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment } from '../unfinished.js';

export const imageAutomationBranch: ObjectRule = {
  id: 'image-automation-branch',
  summary: 'An ImageUpdateAutomation has no Git settings, or no branch to push to',
  severity: 'deny',
  kinds: ['ImageUpdateAutomation'],
  *check(subject) {
    if (isFragment(subject)) return;
    const { git } = asImageAutomation(subject.object).spec;
    if (!isSet(git)) {
      yield { field: fieldOf(git), message: 'Flux cannot commit without this; add git.commit.author' };
      return;
    }
    // Without a checkout, the GitRepository's branch is used.
    if (!isSet(git.checkout.ref) || git.checkout.ref.branch || git.push.branch) return;
    yield {
      field: fieldOf(git.push, 'branch'),
      message: 'checkout.ref names no branch, so there is none to push to; name one here',
      // Some older controllers push with a refspec alone.
      doubtful: !!git.push.refspec,
    };
  },
};
