import { fieldOf } from '../../flux/view.js';
import { asOciRepository } from '../../flux/views/oci-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { isFragment, settled } from '../unfinished.js';

export const ociRefIgnored: ObjectRule = {
  id: 'oci-ref-ignored',
  summary: "A field of an OCIRepository's ref is ignored because another takes precedence",
  severity: 'warn',
  kinds: ['OCIRepository'],
  *check(subject) {
    const { ref } = asOciRepository(subject.object).spec;
    // A variable may turn out empty, which is how one manifest serves both a tag and a range.
    const hasDigest = !!settled(subject, ref.digest);
    const hasRange = !!settled(subject, ref.semver);

    if (hasDigest && hasRange) {
      yield { field: fieldOf(ref, 'semver'), message: 'ref.digest wins, so this is ignored; keep only one of them' };
    }
    // Beside a digest, a tag tells readers and update bots which version that is.
    if (!hasDigest && hasRange && settled(subject, ref.tag)) {
      yield { field: fieldOf(ref, 'tag'), message: 'ref.semver wins, so this is ignored; keep only one of them' };
    }
    if (ref.semverFilter && !ref.semver && !isFragment(subject)) {
      yield { field: fieldOf(ref, 'semverFilter'), message: 'this only narrows ref.semver; add that, or remove this' };
    }
  },
};
