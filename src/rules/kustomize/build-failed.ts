import { problemRule } from './problem-rule.js';

export const buildFailed = problemRule({
  id: 'build-failed',
  summary: 'kustomize fails on an overlay, a patch or a generator',
  severity: 'deny',
});
