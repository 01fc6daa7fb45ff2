import { loadProblems, patchTextRule } from './text-rule.js';

export const patchIsFileName = patchTextRule({
  id: 'patch-is-file-name',
  summary: 'A patch holds its own text and cannot name a file',
  severity: 'deny',
  inspect: loadProblems('file-name'),
});
