import { faultRule } from './fault-rule.js';

export const renderFailed = faultRule({
  id: 'render-failed',
  summary: "The chart's templates fail with these values",
  severity: 'deny',
  supersedes: ['values-unquoted', 'values-data-misread', 'values-not-a-map'],
});
