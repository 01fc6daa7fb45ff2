import type { BuildRule } from '../../model/rule.js';
import { faultOf, validatedIn } from './validation.js';
import type { Violation } from './violation.js';

const CAUSES: readonly Violation['cause'][] = ['type', 'format', 'enum', 'limit', 'required', 'duplicate'];

export const fieldInvalid: BuildRule = {
  id: 'field-invalid',
  summary: 'A wrong type, enum, duration or quantity, a missing field, or a repeated entry, by the schema of the kind',
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  *check(build) {
    for (const validated of validatedIn(build)) {
      for (const violation of validated.violations) {
        // A required field that is only mistyped is reported where it is written, as not in the schema.
        if (violation.cause === 'required' && violation.isSlip) continue;
        if (CAUSES.includes(violation.cause)) yield faultOf(violation, violation.message, validated, build);
      }
    }
  },
};
