import { faultRule } from './fault-rule.js';

export const chartInvalid = faultRule({
  id: 'chart-invalid',
  summary: "Flux cannot package or load the release's chart",
  severity: 'deny',
  supersedes: ['chart-values-path'],
});
