import { fieldOf } from '../../flux/view.js';
import type { ObjectRule } from '../../model/rule.js';
import { settled } from '../unfinished.js';
import { gitRefOf, refFieldsOf } from './ref-fields.js';

export const gitRefIgnored: ObjectRule = {
  id: 'git-ref-ignored',
  summary: 'A field of a Git ref is ignored because another takes precedence',
  severity: 'warn',
  kinds: ['GitRepository', 'ImageUpdateAutomation'],
  *check(subject) {
    const ref = gitRefOf(subject);
    // A variable may turn out empty, which is how one manifest serves both a tag and a branch.
    const [winner, ...others] = refFieldsOf(ref).filter((name) => settled(subject, ref[name]));
    for (const name of others) {
      // These two say where to fetch the commit from.
      if (winner === 'commit' && (name === 'branch' || name === 'name')) continue;
      // An automation pushes to this branch, unless it names another.
      if (name === 'branch' && subject.kind === 'ImageUpdateAutomation') continue;
      yield { field: fieldOf(ref, name), message: `ref.${winner} wins, so this is ignored; keep only one of them` };
    }
  },
};
