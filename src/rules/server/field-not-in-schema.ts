import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../../flux/kinds.js';
import type { Build, BuildFault } from '../../model/build.js';
import type { BuildRule } from '../../model/rule.js';
import { quote } from '../patches/wording.js';
import { faultOf, type Validated, validatedIn } from './validation.js';
import type { Violation } from './violation.js';

export const fieldNotInSchema: BuildRule = {
  id: 'field-not-in-schema',
  summary: 'A field that the schema of the kind lacks, so that it is refused or silently left out',
  severity: 'deny',
  needs: 'build',
  isFallback: true,
  supersedes: ['field-unknown'],
  *check(build) {
    for (const validated of validatedIn(build)) {
      for (const violation of validated.violations) {
        if (violation.cause !== 'unknown' && violation.cause !== 'dropped') continue;
        const fault = unknownField(violation, validated, build);
        if (fault) yield fault;
      }
    }
  },
};

function unknownField(violation: Violation, validated: Validated, build: Build): BuildFault | undefined {
  const { object, known, violations } = validated;
  const { cause, field, message: advice } = violation;
  const lacking = `${quote(String(field.at(-1)))} is not a field of ${known.kind}`;

  const missing = violations.find((other) => isRequiredAs(other, violation));
  if (missing) return { ...faultOf(missing, `${lacking}; ${advice}, which is required`, validated, build), field };

  if (cause === 'dropped') {
    const doubt = violation.isSlip ? undefined : known.doubt;
    return { object, field, message: `${lacking}, so it is silently left out; ${advice}`, doubt, doubtful: true };
  }
  const fault = faultOf(violation, `${lacking}; ${advice}`, validated, build);
  // `field-unknown` knows the fields of these kinds in every release, and so knows better.
  if (fault.doubt && known.otherFlux && kindOf(object.value) && field[0] !== 'metadata') return undefined;
  return fault;
}

function isRequiredAs(missing: Violation, { field, meant }: Violation): boolean {
  return (
    missing.cause === 'required' && missing.value === meant && isDeepStrictEqual(missing.field, field.slice(0, -1))
  );
}
