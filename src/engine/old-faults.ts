import type { Fault, Finding } from '../model/finding.js';

/** Turns faults that the old object had into warnings. Each old fault excuses one, so a second copy is new. */
export function excuseOldFaults(findings: Finding[], oldFaults: readonly Fault[]): Finding[] {
  const remaining = new Map<string, number>();
  for (const key of oldFaults.map(identityOf)) remaining.set(key, (remaining.get(key) ?? 0) + 1);

  return findings.map((finding) => {
    const key = identityOf(finding);
    const count = remaining.get(key) ?? 0;
    if (count === 0) return finding;
    remaining.set(key, count - 1);
    return { ...finding, severity: 'warn' };
  });
}

/** List positions and lines are left out: a fault that moved is not new. */
export function identityOf({ field, message, evidence }: Fault): string {
  return JSON.stringify([field.filter((step) => typeof step === 'string'), evidence ?? message]);
}
