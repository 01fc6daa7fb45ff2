import type { ReviewRequest } from './request.js';

// The leader learns whether the API server reaches the webhooks by a dry run, which each answers with a warning.

export const PHASES = ['mutate', 'validate'] as const;
export type Phase = (typeof PHASES)[number];

/** The dry run's field manager. Claiming it gains nothing, since a dry run stores nothing. */
export const PROBE = 'fluxgate-probe';

export function isProbe(request: ReviewRequest | undefined, dryRun: boolean): boolean {
  return dryRun && request?.fieldManager === PROBE;
}

export function probeWarning(phase: Phase): string {
  return `fluxgate was called to ${phase} this probe`;
}
