import { faultRule } from './fault-rule.js';

export const chartKubeVersion = faultRule({
  id: 'chart-kube-version',
  summary: "The chart's kubeVersion rules out the cluster's",
  severity: 'deny',
});
