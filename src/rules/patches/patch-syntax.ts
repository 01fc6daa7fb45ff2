import type { ObjectRule } from '../../model/rule.js';
import { PATCHED_KINDS, textFaults } from './entries.js';
import { loadProblems } from './load-problems.js';

const inspect = loadProblems('syntax');

export const patchSyntax: ObjectRule = {
  id: 'patch-syntax',
  summary: 'A patch must be YAML or JSON that kustomize can load',
  severity: 'deny',
  kinds: PATCHED_KINDS,
  check: (subject) => textFaults(subject, inspect),
};
