import type { Finding } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { isSuspending, type ReviewRequest } from '../model/request.js';
import { withOverwrittenValues } from '../stamps/images/overwritten-values.js';
import type { JsonObject } from '../syntax/json.js';
import { identityOf } from './old-faults.js';
import { builtInRules } from './rules.js';
import { judgeObject } from './run-rules.js';

/**
 * What the operator's rules find only in the values that an ImagePolicy's have replaced. Validation never sees those,
 * so they are judged along with the stamps. The built-in rules are about what Flux gets, and leave them alone.
 */
export function judgeOverwritten(request: ReviewRequest, stamped: JsonObject, policy: Policy): Finding[] {
  const written = stamped === request.object ? undefined : withOverwrittenValues(request, stamped);
  if (!written) return [];
  const operators = { ...policy, rules: policy.rules.filter((rule) => !builtInRules.includes(rule)) };
  const findingsIn = (object: JsonObject): Finding[] => judgeObject({ ...request, object }, operators).findings;
  const keyOf = (finding: Finding): string => finding.rule + identityOf(finding);
  const visible = new Set(findingsIn(stamped).map(keyOf));
  const hidden = findingsIn(written).filter((finding) => !visible.has(keyOf(finding)));
  // Such a value does not run, and a write that would let it is judged then. So it stops no suspension.
  return isSuspending(request) ? hidden.map((finding) => ({ ...finding, severity: 'warn' })) : hidden;
}
