import { Option } from 'commander';
import type { FileFinding, Report } from '../check/report.js';
import { FAIL_ON } from '../model/settings.js';
import { printable } from '../syntax/text.js';

// What the commands that judge have in common.

export interface VerdictFlags {
  readonly policy?: string;
  readonly failOn: (typeof FAIL_ON)[number];
  readonly verbose?: boolean;
}

export const EXIT_STATUSES = '\nExit status: 0 nothing denied, 1 something denied, 2 could not check.';

/** The highest status stands, whichever was set first. */
export function endWith(status: 0 | 1 | 2): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), status);
}

/** What the machine left undone is no pass and no denial, whatever the rest of the report says. */
export function concludeUnfinished(failures: ReadonlySet<string>): void {
  if (failures.size === 0) return;
  complain(`the result is incomplete: ${[...failures].sort().join('; ')}`);
  endWith(2);
}

export function failOnOption(): Option {
  const description =
    'what gives exit 1: deny, a denial; warn, a warning too; unchecked, also what could not be checked. ' +
    'With --base, only new findings count, and only the unchecked parts that the change touches';
  return new Option('--fail-on <level>', description).choices(FAIL_ON).default('deny');
}

export function verboseOption(): Option {
  return new Option('--verbose', 'list each unchecked part with its own reason, and cut nothing short in text');
}

/** Whether this finding alone gives exit 1. */
export function fails(finding: FileFinding, { failOn }: VerdictFlags): boolean {
  return finding.severity === 'deny' || (failOn !== 'deny' && finding.new !== false);
}

/** Sets the exit status, and says which rules decided nothing and which entries were not checked at all. */
export function conclude({ findings, summary, unchecked = [], failures }: Report, flags: VerdictFlags): void {
  for (const { rule, file, error } of failures) complain(`${rule} failed on ${file} and decided nothing: ${error}`);
  for (const { cluster, cause, reason } of unchecked.filter(({ isEntry }) => isEntry)) {
    complain(`the entry ${cluster} builds on neither side of the change, so nothing of it is checked: ${reason}`);
    // Only where Flux fails too is it a fault of the repository.
    endWith(cause === 'broken' ? 1 : 2);
  }
  const unknown = unchecked.length + failures.length + summary.skipped.template + summary.skipped.encrypted;
  const isFailed = findings.some((finding) => fails(finding, flags)) || (flags.failOn === 'unchecked' && unknown > 0);
  endWith(isFailed ? 1 : 0);
}

export function complain(line: string): void {
  process.stderr.write(`fluxgate: ${printable(line)}\n`);
}
