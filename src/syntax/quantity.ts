import { isNumeric } from './large-integers.js';

const QUANTITY = /^((?:\d*\.)?\d+)(m|[kMGTP]|[KMGTP]i)?$/;
const POWERS = 'KMGTP';

/** A Kubernetes quantity in thousandths, the finest that the API server keeps. Undefined for its rarer forms. */
export function amountOf(quantity: unknown): number | undefined {
  if (typeof quantity !== 'string' && !isNumeric(quantity)) return undefined;
  const [, digits, suffix] = QUANTITY.exec(String(quantity)) ?? [];
  if (digits === undefined) return undefined;
  if (suffix === 'm') return Math.round(Number(digits));
  const base = suffix?.endsWith('i') ? 1024 : 1000;
  const power = suffix ? POWERS.indexOf(suffix.charAt(0).toUpperCase()) + 1 : 0;
  return Math.round(Number(digits) * 1000 * base ** power);
}

/** False unless both are quantities. */
export function exceeds(quantity: unknown, other: unknown): boolean {
  return (amountOf(quantity) ?? 0) > (amountOf(other) ?? Infinity);
}
