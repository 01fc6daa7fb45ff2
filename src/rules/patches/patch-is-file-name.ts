import type { ObjectRule } from '../../model/rule.js';
import { PATCHED_KINDS, textFaults } from './entries.js';
import { loadProblems } from './load-problems.js';

const inspect = loadProblems('file-name');

export const patchIsFileName: ObjectRule = {
  id: 'patch-is-file-name',
  summary: 'A patch holds its own text and cannot name a file',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  check: (subject) => textFaults(subject, inspect),
};
