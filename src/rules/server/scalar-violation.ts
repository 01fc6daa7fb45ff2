import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import type { Schema } from '../../model/api.js';
import { GO_DURATION } from '../../syntax/go-duration.js';
import { isNumeric } from '../../syntax/large-integers.js';
import { memoize } from '../../syntax/memoize.js';
import { nearest } from '../../syntax/nearest.js';
import { formatProblem } from './formats.js';
import type { Violation } from './violation.js';

type Problem = Omit<Violation, 'field'>;

const DURATION_PATTERN = /^\^\(\[0-9\]\+\(\\\.\[0-9\]\+\)\?\(([a-z|]+)\)\)\+\$$/;
const HOURS = { d: 24, w: 168 };
const MAX_CHOICES = 12;
const ROUNDING = 1e-8;

/** What is wrong with a string, number or boolean of the right type. */
export function scalarViolation(value: string | number | bigint | boolean, schema: Schema): Problem | undefined {
  if (schema.enum?.length && !schema.enum.includes(value)) return notInEnum(value, schema.enum);
  // The API server holds a schema's bounds as floats.
  if (isNumeric(value)) return outOfRange(Number(value), schema);
  if (typeof value === 'string') return wrongFormat(value, schema) ?? wrongLength(value, schema);
  return undefined;
}

function notInEnum(value: unknown, allowed: readonly unknown[]): Problem {
  const choices = allowed.map(String);
  const meant = typeof value === 'string' ? nearest(value, choices) : undefined;
  const list = choices.slice(0, MAX_CHOICES).join(', ') + (choices.length > MAX_CHOICES ? ', ...' : '');
  const advice = meant ? `write "${meant}"` : `write one of ${list}`;
  return { cause: 'enum', message: `not a value that this field takes; ${advice}`, isSlip: meant !== undefined };
}

function outOfRange(value: number, schema: Schema): Problem | undefined {
  const { minimum, maximum, multipleOf } = schema;
  if (multipleOf && !mayBeMultiple(value, Number(multipleOf)))
    return { cause: 'limit', message: `must be a multiple of ${multipleOf}` };
  if (minimum !== undefined && (schema.exclusiveMinimum ? value <= Number(minimum) : value < Number(minimum)))
    return { cause: 'limit', message: `must be ${schema.exclusiveMinimum ? 'over' : 'at least'} ${minimum}` };
  if (maximum !== undefined && (schema.exclusiveMaximum ? value >= Number(maximum) : value > Number(maximum)))
    return { cause: 'limit', message: `must be ${schema.exclusiveMaximum ? 'under' : 'at most'} ${maximum}` };
  return undefined;
}

/** The API server allows for the rounding of floats, and by less than this. */
function mayBeMultiple(value: number, factor: number): boolean {
  const times = value / factor;
  return Math.abs(times - Math.round(times)) <= Math.abs(times) * ROUNDING;
}

function wrongLength(value: string, { minLength = 0, maxLength = Infinity }: Schema): Problem | undefined {
  if (minLength === 0 && value.length <= maxLength) return undefined;
  const { length } = [...value];
  if (length > maxLength) return { cause: 'limit', message: `must have at most ${maxLength} characters` };
  if (length >= minLength) return undefined;
  return {
    cause: 'limit',
    message: minLength > 1 ? `must have at least ${minLength} characters` : 'must not be empty',
  };
}

function wrongFormat(value: string, { format, pattern }: Schema): Problem | undefined {
  if (format === 'go-duration' && !GO_DURATION.test(value)) return notADuration(value, ['ms', 's', 'm', 'h']);
  if (format === 'go-percent' && !/^\d+%$/.test(value))
    return { cause: 'limit', message: 'must be a number without quotes, or a share such as 25%' };
  const problem = format === undefined ? undefined : formatProblem(value, format);
  if (problem) return { cause: 'format', message: problem };
  if (pattern === undefined || (compiled(pattern)?.matcher(value).find() ?? true)) return undefined;
  const units = DURATION_PATTERN.exec(pattern)?.[1];
  if (units) return notADuration(value, units.split('|'));
  return { cause: 'limit', message: `must match ${pattern.length > 120 ? "the schema's pattern" : pattern}` };
}

function notADuration(value: string, units: readonly string[]): Problem {
  const [, count, unit] = /^(\d{1,4})([dw])$/.exec(value) ?? [];
  const inHours = unit && units.includes('h') ? `${Number(count) * HOURS[unit as 'd' | 'w']}h` : undefined;
  const message = `not a duration in the units ${units.join(', ')}; write ${inHours ?? 'one such as 10m or 1m30s'}`;
  return { cause: 'format', message };
}

// The patterns are Go's, and a stranger may have written them. Plain `check` does not pay for the library.
const compiled = memoize((pattern): Re2.RE2JS | undefined => {
  const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof Re2;
  try {
    return RE2JS.compile(pattern);
  } catch {
    return undefined;
  }
});
