import { loadProblems, patchTextRule } from './text-rule.js';

export const patchSyntax = patchTextRule({
  id: 'patch-syntax',
  summary: 'A patch must be YAML or JSON that kustomize can load',
  severity: 'deny',
  inspect: loadProblems('syntax'),
});
