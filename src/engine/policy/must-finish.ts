import type { Fault } from '../../model/finding.js';
import { JsonPathLimitError } from '../../syntax/jsonpath.js';
import { evidenceOfWhole } from './authored.js';
import type { Condition } from './condition.js';

/** The same rule, with a fault wherever it would stop early. Otherwise padding an object would pass it. */
export function mustFinish(rule: Condition): Condition {
  const check: Condition['check'] = function* (subject): Iterable<Fault> {
    try {
      yield* rule.check(subject);
    } catch (error) {
      // What it did not reach may hold any fault, so no edit is known to bring none.
      const evidence = evidenceOfWhole(subject.object);
      yield { field: ['spec'], message: `${rule.summary} (${reasonOf(error)})`, evidence };
    }
  };
  return { ...rule, check };
}

// Never the error's own message, which may quote values.
function reasonOf(error: unknown): string {
  if (error instanceof JsonPathLimitError) return 'its path leads through too many values to test';
  return error instanceof RangeError ? 'the object nests too deeply to test' : 'the rule could not be evaluated';
}
