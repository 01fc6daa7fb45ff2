import { faultRule } from './fault-rule.js';

export const postrendererFailed = faultRule({
  id: 'postrenderer-failed',
  summary: 'A post-renderer cannot apply to what the chart renders',
  severity: 'deny',
});
