import type { BuildFault } from '../model/build.js';
import type { Fault, Finding, Level, Verdict } from '../model/finding.js';
import type { Rule } from '../model/rule.js';

/** A rule that throws decides nothing, and the others still run. */
export function runGuarded<Of extends Fault, Run extends Rule>(
  rules: readonly Run[],
  run: (rule: Run) => Finding<Of>[],
): Verdict<Of> {
  const verdict: Verdict<Of> = { findings: [], failures: [] };
  for (const rule of rules) {
    try {
      for (const finding of run(rule)) verdict.findings.push(finding);
    } catch (error) {
      verdict.failures.push({ id: rule.id, error });
    }
  }
  return verdict;
}

export function findingsOf<Of extends Fault & Pick<BuildFault, 'doubt'>>(
  rule: Rule,
  faults: Iterable<Of>,
  levelOf: (fault: Of) => Level,
): Finding<Of>[] {
  const findings: Finding<Of>[] = [];
  for (const fault of faults) {
    const level = levelOf(fault);
    const isCertain = !fault.doubtful && !fault.doubt;
    if (level !== 'off') findings.push({ ...fault, rule: rule.id, severity: isCertain ? level : 'warn' });
  }
  return findings;
}
