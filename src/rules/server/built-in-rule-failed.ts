import { holdsPlaceholder } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { startsWithPath } from '../../syntax/json-tree.js';
import { type JsonObject, valueAt } from '../../syntax/json.js';
import type { Conflict } from './built-in/conflict.js';
import { inIngress, inService } from './built-in/networking.js';
import { inBudget, inClaim, inClusterBinding, inRole, inScaler, inSecret } from './built-in/others.js';
import { inBarePod, inCronJob, inJob, inWorkload } from './built-in/workloads.js';
import { faultOf, validatedIn } from './validation.js';

// The everyday part of what the API server checks in code.
const CHECKS = new Map<string, (object: JsonObject) => Iterable<Conflict>>([
  ['ClusterRole', inRole],
  ['ClusterRoleBinding', inClusterBinding],
  ['CronJob', inCronJob],
  ['DaemonSet', inWorkload],
  ['Deployment', inWorkload],
  ['HorizontalPodAutoscaler', inScaler],
  ['Ingress', inIngress],
  ['Job', inJob],
  ['PersistentVolumeClaim', inClaim],
  ['Pod', inBarePod],
  ['PodDisruptionBudget', inBudget],
  ['ReplicaSet', inWorkload],
  ['Role', inRole],
  ['Secret', inSecret],
  ['Service', inService],
  ['StatefulSet', inWorkload],
]);

export const builtInRuleFailed: BuildRule = {
  id: 'built-in-rule-failed',
  summary: 'A built-in object that fits its schema and is still refused, such as a mount without its volume',
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const validated of validatedIn(build)) {
      const { defaulted, known, violations } = validated;
      const check = known.origin === 'kubernetes' ? CHECKS.get(known.kind) : undefined;
      // A field that does not fit its schema has a finding, and is the likely cause of any conflict.
      if (!check || violations.some(({ cause }) => cause !== 'dropped')) continue;
      for (const { field, message, restsOn = [], doubt } of check(defaulted)) {
        const inputs = [field, ...restsOn].map((path) => valueAt(defaulted, ...path));
        const isDropped = violations.some((violation) => startsWithPath(field, violation.field));
        if (isDropped || holdsPlaceholder(inputs)) continue;
        const fault = faultOf({ cause: 'rule', field }, message, validated, build);
        yield { ...fault, doubt: fault.doubt ?? doubt };
      }
    }
  },
};
