import { loadProblems, patchTextRule } from './text-rule.js';

export const patchMergeIdentity = patchTextRule({
  id: 'patch-merge-identity',
  summary: 'A strategic merge patch needs a kind and a name',
  severity: 'deny',
  inspect: loadProblems('identity'),
});
