import { randomUUID } from 'node:crypto';
import { isObject, type Json } from './json.js';

// Kubernetes keeps a whole number of 64 bits, and a JavaScript number has 53. Those in between are a bigint.

// JSON.stringify throws on a bigint. So it gives the digits in quotes, which does for a key or a search. What a tool or
// a user gets comes from `jsonText`.
Object.defineProperty(BigInt.prototype, 'toJSON', {
  configurable: true,
  value(this: bigint): string {
    return this.toString();
  },
});

const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

/** As Kubernetes holds it: past 64 bits, it is rounded there too. */
export function wholeNumber(exact: bigint): number | bigint {
  const rounded = Number(exact);
  return Number.isSafeInteger(rounded) || BigInt.asIntN(64, exact) !== exact ? rounded : exact;
}

export function isNumeric(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** A copy with each bigint changed. */
export function withLargeIntegers<Value extends Json | undefined>(value: Value, change: (one: bigint) => Json): Value {
  if (typeof value === 'bigint') return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => withLargeIntegers(item, change)) as Value;
  if (!isObject(value) || value instanceof Date) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withLargeIntegers(item, change)]);
  return Object.fromEntries(entries) as Value;
}

/** JSON.stringify, with a bigint as a number. `changeText` is given each string. */
export function jsonText(root: unknown, indent = 0, changeText = (text: string): string => text): string {
  function replacer(this: Record<string, unknown>, key: string, value: unknown): unknown {
    if (typeof value !== 'string') return value;
    return typeof this[key] === 'bigint' ? MARK + value : changeText(value);
  }
  return JSON.stringify(root, replacer, indent).replace(MARKED, '$1');
}
