import { faultRule } from './fault-rule.js';

export const renderOutputInvalid = faultRule({
  id: 'render-output-invalid',
  summary: 'Flux refuses output that Helm accepts: a repeated key or object, or one with no name',
  severity: 'deny',
});
