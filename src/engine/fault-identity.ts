import type { Fault } from '../model/finding.js';

// List positions and lines are left out: a fault that moved is not new.
export function identityOf({ field, message, evidence }: Fault): string {
  return JSON.stringify([field.filter((step) => typeof step === 'string'), evidence ?? message]);
}
