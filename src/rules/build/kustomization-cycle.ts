import { problemRule } from './problem-rule.js';

export const kustomizationCycle = problemRule({
  id: 'kustomization-cycle',
  summary: 'A Kustomization builds the path of one that leads to it',
  severity: 'warn',
});
