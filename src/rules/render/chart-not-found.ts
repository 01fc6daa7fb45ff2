import { faultRule } from './fault-rule.js';

export const chartNotFound = faultRule({
  id: 'chart-not-found',
  summary: "A source that was reached lacks the release's chart, its version or a dependency",
  severity: 'deny',
});
