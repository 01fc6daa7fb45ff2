import { problemRule } from './problem-rule.js';

export const buildInputMissing = problemRule({
  id: 'build-input-missing',
  summary: 'A kustomization.yaml names a file or folder that Flux does not have',
  severity: 'deny',
});
