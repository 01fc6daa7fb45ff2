import { problemRule } from './problem-rule.js';

export const buildFileInvalid = problemRule({
  id: 'build-file-invalid',
  summary: 'A file in the build is not YAML, or not a Kubernetes object',
  severity: 'deny',
});
