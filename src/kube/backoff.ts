import { setTimeout as sleep } from 'node:timers/promises';

/** Grows from `firstMs` up to `maxMs`; the first failure is number 0. */
export function backoff(failure: number, growth: { firstMs: number; maxMs: number; factor?: number }): number {
  const { firstMs, maxMs, factor = 2 } = growth;
  return Math.min(firstMs * factor ** failure, maxMs);
}

/** The signal ends it early, without an error. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}
