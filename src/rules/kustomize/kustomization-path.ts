import { problemRule } from './problem-rule.js';

export const kustomizationPath = problemRule({
  id: 'kustomization-path',
  summary: "A Kustomization's spec.path is no folder of its source",
  severity: 'deny',
});
