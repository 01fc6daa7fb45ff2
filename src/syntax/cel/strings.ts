import type { CelFunc } from '@bufbuild/cel';
import { formatDouble } from '../go-number.js';
import { charge, chargeCharacters } from './cost.js';
import { cel, celExtensions } from './library.js';

// The library's other functions differ from Go's: they count UTF-16 units, and split() drops the rest at its limit.
const AS_IN_GO = new Set(['lowerAscii', 'upperAscii', 'trim', 'join', 'format', 'strings.quote']);

/** Where the character with this index starts, in UTF-16 units. */
function offsetOf(text: string, index: bigint): number {
  const characters = Array.from(text);
  if (index < 0 || index > characters.length) throw new Error(`index out of range: ${String(index)}`);
  return characters.slice(0, Number(index)).join('').length;
}

function indexAt(text: string, offset: number): bigint {
  return BigInt(offset < 0 ? -1 : Array.from(text.slice(0, offset)).length);
}

function substring(text: string, start: bigint, end: bigint): string {
  if (start > end) throw new Error('invalid substring range: it starts after its end');
  return text.slice(offsetOf(text, start), offsetOf(text, end));
}

/** At most `limit` parts, the last of which holds the rest. A negative limit is none. */
function split(text: string, separator: string, limit: number): string[] {
  if (limit === 0) return [];
  const parts = separator === '' ? Array.from(text) : text.split(separator);
  charge(parts.length);
  if (limit < 0 || parts.length <= limit) return parts;
  return [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function replace(text: string, old: string, replacement: string, limit: number): string {
  // The empty text is found before and after every character.
  const parts = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  const count = limit < 0 ? parts.length - 1 : Math.min(limit, parts.length - 1);
  chargeCharacters(count * replacement.length);
  const replaced = parts.slice(0, count + 1).join(replacement);
  return [replaced, ...parts.slice(count + 1)].join(old);
}

// JavaScript's own conversions take "", " 1" and "0x10", and make NaN of the rest.
function toInt(text: string): bigint {
  if (!/^[+-]?\d{1,30}$/.test(text)) throw new Error('the text is no int');
  const value = BigInt(text);
  if (BigInt.asIntN(64, value) !== value) throw new Error('the number is too large for an int');
  return value;
}

function toDouble(text: string): number {
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const isDecimal = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text);
  if (!isDecimal || !Number.isFinite(Number(text))) throw new Error('the text is no double');
  return Number(text);
}

/** Kubernetes' string functions, and the conversions between strings and numbers. */
export function stringFunctions(): CelFunc[] {
  const { celFunc, celMethod, celUint, listType, CelScalar } = cel();
  const { DOUBLE, DYN, INT, STRING, UINT } = CelScalar;
  return [
    ...celExtensions().strings.filter(({ name }) => AS_IN_GO.has(name)),
    celFunc('int', [STRING], INT, toInt),
    celFunc('uint', [STRING], UINT, (text) => {
      if (!/^\d{1,30}$/.test(text) || BigInt(text) >= 2n ** 64n) throw new Error('the text is no uint');
      return celUint(BigInt(text));
    }),
    celFunc('double', [STRING], DOUBLE, toDouble),
    celFunc('string', [DOUBLE], STRING, formatDouble),
    celMethod('charAt', STRING, [INT], STRING, function (index) {
      const [character = ''] = this.slice(offsetOf(this, index));
      return character;
    }),
    celMethod('indexOf', STRING, [STRING], INT, function (part) {
      return indexAt(this, this.indexOf(part));
    }),
    celMethod('indexOf', STRING, [STRING, INT], INT, function (part, from) {
      return indexAt(this, this.indexOf(part, offsetOf(this, from)));
    }),
    celMethod('lastIndexOf', STRING, [STRING], INT, function (part) {
      return indexAt(this, this.lastIndexOf(part));
    }),
    celMethod('lastIndexOf', STRING, [STRING, INT], INT, function (part, from) {
      return indexAt(this, this.lastIndexOf(part, offsetOf(this, from)));
    }),
    celMethod('substring', STRING, [INT], STRING, function (start) {
      return this.slice(offsetOf(this, start));
    }),
    celMethod('substring', STRING, [INT, INT], STRING, function (start, end) {
      return substring(this, start, end);
    }),
    celMethod('split', STRING, [STRING], listType(DYN), function (separator) {
      return split(this, separator, -1);
    }),
    celMethod('split', STRING, [STRING, INT], listType(DYN), function (separator, limit) {
      return split(this, separator, Number(limit));
    }),
    celMethod('replace', STRING, [STRING, STRING], STRING, function (old, replacement) {
      return replace(this, old, replacement, -1);
    }),
    celMethod('replace', STRING, [STRING, STRING, INT], STRING, function (old, replacement, limit) {
      return replace(this, old, replacement, Number(limit));
    }),
  ];
}
