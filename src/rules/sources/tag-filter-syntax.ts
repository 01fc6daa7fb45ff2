import { fieldOf } from '../../flux/view.js';
import { asImagePolicy } from '../../flux/views/image-policy.js';
import { asImageRepository } from '../../flux/views/image-repository.js';
import { asOciRepository } from '../../flux/views/oci-repository.js';
import type { ObjectRule } from '../../model/rule.js';
import { Subject } from '../../model/subject.js';
import type { FieldPath } from '../../syntax/json.js';
import { memoize } from '../../syntax/memoize.js';
import { compileCost, MAX_PATTERN_COST, syntaxErrorIn } from '../../syntax/patch/target-pattern.js';
import { withExactClassNames } from '../../syntax/unicode-classes.js';
import { settled } from '../unfinished.js';

// Go allows a repeated group name. re2js stops at one, so the rest is unknown.
const errorIn = memoize((pattern) => {
  const error = syntaxErrorIn(withExactClassNames(pattern));
  return error?.includes('duplicate') ? undefined : error;
});

export const tagFilterSyntax: ObjectRule = {
  id: 'tag-filter-syntax',
  summary: 'A pattern that filters tags does not compile',
  severity: 'deny',
  kinds: ['OCIRepository', 'ImageRepository', 'ImagePolicy'],
  *check(subject) {
    let cost = 0;
    for (const { field, written } of filtersOf(subject)) {
      const pattern = settled(subject, written);
      if (!pattern) continue;
      cost += compileCost(pattern);
      if (cost > MAX_PATTERN_COST) return;
      const error = errorIn(pattern);
      if (error)
        yield { field, message: `this is no RE2 expression: ${error}; ${adviceOn(pattern)}`, evidence: pattern };
    }
  },
};

/** Only those that the controller compiles. */
function filtersOf({ kind, object }: Subject): { field: FieldPath; written: string | undefined }[] {
  if (kind === 'OCIRepository') {
    const { ref } = asOciRepository(object).spec;
    return ref.semver && !ref.digest ? [{ field: fieldOf(ref, 'semverFilter'), written: ref.semverFilter }] : [];
  }
  if (kind === 'ImagePolicy') {
    const { filterTags } = asImagePolicy(object).spec;
    return [{ field: fieldOf(filterTags, 'pattern'), written: filterTags.pattern }];
  }
  const { spec } = asImageRepository(object);
  return spec.exclusionList.map((written, index) => ({ field: [...fieldOf(spec, 'exclusionList'), index], written }));
}

function adviceOn(pattern: string): string {
  if (pattern.startsWith('*')) return 'write ".*" for any characters';
  return /\(\?<?[=!]/.test(pattern) ? 'RE2 has no lookaround, so list what is to match' : 'correct it';
}
