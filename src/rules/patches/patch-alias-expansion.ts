import type { ObjectRule } from '../../model/rule.js';
import { PATCHED_KINDS, textFaults } from './entries.js';
import { loadProblems } from './load-problems.js';

const inspect = loadProblems('aliases');

export const patchAliasExpansion: ObjectRule = {
  id: 'patch-alias-expansion',
  summary: 'Aliases in a patch must not expand without end',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  check: (subject) => textFaults(subject, inspect),
};
