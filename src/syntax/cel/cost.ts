import type { CelValue } from '@bufbuild/cel';
import { cel } from './library.js';

/** Kubernetes' limit for one expression. As there, a step costs 1, and so do ten characters of text. */
export const COST_LIMIT = 1_000_000;
const COST_PER_CHARACTER = 0.1;

// An evaluation is synchronous, so only one is ever under way.
let spent = 0;
const paidFor = new Set<string>();

export function resetCost(): void {
  spent = 0;
  if (paidFor.size > 0) paidFor.clear();
}

export const isOverCost = (): boolean => spent > COST_LIMIT;

/** Call it before the work that it pays for. */
export function charge(cost: number): void {
  spent += cost;
  if (isOverCost()) throw new Error('over the cost limit');
}

/** For work that is cached: every evaluation pays once, so that no verdict depends on what ran before. */
export function chargeOnce(key: string, cost: () => number): void {
  if (paidFor.has(key)) return;
  charge(cost());
  paidFor.add(key);
}

export function chargeCharacters(count: number): void {
  charge(count * COST_PER_CHARACTER);
}

/** Pays for reading a text. */
export function chargeText(value: CelValue | undefined): void {
  if (typeof value === 'string' || value instanceof Uint8Array) chargeCharacters(value.length);
}

/** Pays for reading a value to its leaves. */
export function chargeWhole(value: CelValue | undefined): void {
  charge(1);
  chargeText(value);
  if (typeof value !== 'object') return;
  if (cel().isCelList(value)) {
    for (const item of value) chargeWhole(item);
  } else if (cel().isCelMap(value)) {
    for (const item of value.values()) chargeWhole(item);
  }
}
