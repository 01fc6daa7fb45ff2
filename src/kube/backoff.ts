/** Doubles from `firstMs` up to `maxMs`; the first failure is number 0. */
export function backoff(failure: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** failure, maxMs);
}
