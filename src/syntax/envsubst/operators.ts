import { compileGlob } from '../glob.js';
import { EnvsubstError, type Expression, isDefaulting } from './parse.js';

/** The API server takes no request above 3 MiB, so a longer text is never applied. */
export const MAX_LENGTH = 4 * 1024 * 1024;

/** Steps of matching that one trim may take: a fraction of a second. */
const MAX_TRIM_STEPS = 20_000_000;

/** The expansion would take too much time or memory here. Flux may still manage it. */
export class ExpansionLimit extends Error {}

/** What an expression gives for this value of its variable. Lengths and offsets count bytes, as in Go. */
export function applyOperator(expression: Expression, value: string, operands: readonly string[]): string {
  const { operator } = expression;
  const [first = '', second] = operands;
  if (isDefaulting(operator)) return value || operands.join('');
  switch (operator) {
    case 'length':
      return String(Buffer.byteLength(value));
    case ',':
      return value.replace(/^./su, lower);
    case ',,':
      return value.replace(/./gsu, lower);
    case '^':
      return value.replace(/^./su, upper);
    case '^^':
      return value.replace(/./gsu, upper);
    case ':':
      return substring(expression, value, operands);
    case '#':
    case '##':
      return trimStart([...value], first, { longest: operator === '##' }).join('');
    case '%':
    case '%%': {
      // Flux reverses the pattern as well, character by character.
      const pattern = [...first].reverse().join('');
      const rest = trimStart([...value].reverse(), pattern, { longest: operator === '%%' });
      return rest.reverse().join('');
    }
    case '/':
      return value.replace(first, () => second ?? '');
    case '//':
      return replaceAll(value, first, second ?? '');
    case '/#':
      return second !== undefined && value.startsWith(first) ? second + value.slice(first.length) : value;
    case '/%':
      return second !== undefined && value.endsWith(first)
        ? value.slice(0, value.length - first.length) + second
        : value;
    default:
      return value;
  }
}

// Go maps one character to one, so `ß` stays.
function upper(character: string): string {
  const mapped = character.toUpperCase();
  return mapped.length === character.length ? mapped : character;
}

function lower(character: string): string {
  const mapped = character.toLowerCase();
  return mapped.length === character.length ? mapped : character;
}

function substring({ written }: Expression, value: string, operands: readonly string[]): string {
  if (!operands.every((operand) => /^[+-]?\d{1,18}$/.test(operand))) return value;
  const bytes = Buffer.from(value);
  const [offset = 0, length = Infinity] = operands.map(Number);
  const start = offset < 0 ? Math.max(bytes.length + offset, 0) : offset;
  if (start + length >= bytes.length) return bytes.subarray(start).toString();
  if (length < 0) throw new EnvsubstError('has a negative length, which Flux does not take', written);
  return bytes.subarray(start, start + length).toString();
}

function trimStart(characters: string[], pattern: string, { longest }: { longest: boolean }): string[] {
  if (characters.length ** 2 * pattern.length > MAX_TRIM_STEPS) throw new ExpansionLimit();
  const matches = compileGlob(pattern);
  const lengths = characters.map((_, index) => index + 1);
  if (longest) lengths.reverse();
  return characters.slice(lengths.find((length) => matches?.(characters.slice(0, length).join(''))) ?? 0);
}

function replaceAll(value: string, searched: string, replacement: string): string {
  const pieces = searched === '' ? ['', ...value, ''] : value.split(searched);
  if (pieces.length * replacement.length > MAX_LENGTH) throw new ExpansionLimit();
  return pieces.join(replacement);
}
