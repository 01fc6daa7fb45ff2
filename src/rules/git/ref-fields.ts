import { asRepository, type GitRef } from '../../flux/views/git-repository.js';
import { asImageAutomation } from '../../flux/views/image-automation.js';
import { Subject } from '../../model/subject.js';

// The order of the Git client's clone, in fluxcd/pkg git/gogit. The API's comments rank semver above tag; the code does not.
const PRECEDENCE = ['commit', 'name', 'tag', 'semver', 'branch'] as const;

export type RefField = (typeof PRECEDENCE)[number];

/** What a GitRepository or an ImageUpdateAutomation checks out. Both controllers use that client. */
export function gitRefOf({ kind, object }: Subject): GitRef {
  return kind === 'ImageUpdateAutomation'
    ? asImageAutomation(object).spec.git.checkout.ref
    : asRepository(object).spec.ref;
}

/** The fields that are set. The first decides what is checked out. */
export function refFieldsOf(ref: GitRef): RefField[] {
  return PRECEDENCE.filter((name) => ref[name]);
}
