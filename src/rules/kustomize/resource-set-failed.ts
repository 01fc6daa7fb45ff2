import { problemRule } from './problem-rule.js';

export const resourceSetFailed = problemRule({
  id: 'resource-set-failed',
  summary: "A ResourceSet's template fails, so flux-operator applies nothing of it",
  severity: 'deny',
});
