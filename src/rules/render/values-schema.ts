import { faultRule } from './fault-rule.js';

export const valuesSchema = faultRule({
  id: 'values-schema',
  summary: "The values break the chart's values.schema.json",
  severity: 'deny',
  supersedes: ['values-unquoted'],
});
