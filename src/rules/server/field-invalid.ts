import type { BuildRule } from '../../model/rule.js';
import { listAt, stringAt } from '../../syntax/json.js';
import { faultOf, type Validated, validatedIn } from './validation.js';
import type { Violation } from './violation.js';

const CAUSES: readonly Violation['cause'][] = ['type', 'format', 'enum', 'limit', 'required', 'duplicate', 'choice'];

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
        if (!CAUSES.includes(violation.cause)) continue;
        yield faultOf(violation, violation.message + hintAt(violation, validated), validated, build);
      }
    }
  },
};

/** A merge patch adds a container when it misspells the name of one. */
function hintAt({ cause, value, field }: Violation, { object }: Validated): string {
  if (cause !== 'required' || value !== 'image' || object.patches.length === 0) return '';
  const names = listAt(object.value, ...field.slice(0, -1))
    .filter((container) => stringAt(container, 'image'))
    .map((container) => `"${stringAt(container, 'name')}"`);
  return names.length > 0 ? `; a patch adds a container unless it names ${names.join(' or ')}` : '';
}
