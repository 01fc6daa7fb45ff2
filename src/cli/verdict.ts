import { Option } from 'commander';
import type { Report } from '../check/report.js';
import { FAIL_ON } from '../model/settings.js';
import { printable } from '../syntax/text.js';

// What the commands that judge have in common.

export interface VerdictFlags {
  readonly policy?: string;
  readonly failOn: (typeof FAIL_ON)[number];
}

export const EXIT_STATUSES = '\nExit status: 0 nothing denied, 1 something denied, 2 could not check.';

/** The highest status stands, whichever was set first. */
export function endWith(status: 0 | 1 | 2): void {
  process.exitCode = Math.max(Number(process.exitCode ?? 0), status);
}

/** What the machine left undone is no pass and no denial, whatever the rest of the report says. */
export function concludeUnfinished(failures: ReadonlySet<string>): void {
  if (failures.size === 0) return;
  const reasons = [...failures].sort().join('; ');
  process.stderr.write(`fluxgate: the result is incomplete: ${printable(reasons)}\n`);
  endWith(2);
}

export function failOnOption(): Option {
  return new Option('--fail-on <level>', 'the least that gives exit 1').choices(FAIL_ON).default('deny');
}

/** Sets the exit status, and says which rules decided nothing. Each level takes in the ones before it. */
export function conclude({ summary, unchecked = [], failures }: Report, { failOn }: VerdictFlags): void {
  for (const { rule, file, error } of failures) {
    process.stderr.write(`fluxgate: ${rule} failed on ${printable(file)} and decided nothing: ${printable(error)}\n`);
  }
  const { denied, warnings, skipped } = summary;
  const unknown = unchecked.length + failures.length + skipped.template + skipped.encrypted;
  const fails = [denied, warnings, unknown].slice(0, FAIL_ON.indexOf(failOn) + 1).some((count) => count > 0);
  endWith(fails ? 1 : 0);
}
