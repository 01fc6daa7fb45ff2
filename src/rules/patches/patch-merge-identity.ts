import type { ObjectRule } from '../../model/rule.js';
import { PATCHED_KINDS, textFaults } from './entries.js';
import { loadProblems } from './load-problems.js';

const inspect = loadProblems('identity');

export const patchMergeIdentity: ObjectRule = {
  id: 'patch-merge-identity',
  summary: 'A strategic merge patch needs a kind and a name',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  check: (subject) => textFaults(subject, inspect),
};
