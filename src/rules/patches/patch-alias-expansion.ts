import { loadProblems, patchTextRule } from './text-rule.js';

export const patchAliasExpansion = patchTextRule({
  id: 'patch-alias-expansion',
  summary: 'Aliases in a patch must not expand without end',
  severity: 'deny',
  inspect: loadProblems('aliases'),
});
