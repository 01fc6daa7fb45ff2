import { relative, sep } from 'node:path';
import { Option } from 'commander';
import type { Report } from '../check/report.js';
import { isIgnored, parseExclusions } from '../syntax/ignore-patterns.js';

// What the commands that judge have in common.

const FAIL_ON = ['deny', 'warn', 'unchecked'] as const;

export interface VerdictFlags {
  readonly policy?: string;
  readonly failOn: (typeof FAIL_ON)[number];
  readonly exclude?: readonly string[];
}

export const EXIT_STATUSES = '\nExit status: 0 nothing denied, 1 something denied, 2 could not check.';

export function failOnOption(): Option {
  return new Option('--fail-on <level>', 'the least that gives exit 1').choices(FAIL_ON).default('deny');
}

export function excludedBy({ exclude = [] }: VerdictFlags, root: string): (path: string) => boolean {
  const patterns = parseExclusions(exclude);
  return (path) => patterns.length > 0 && isIgnored(patterns, relative(root, path).split(sep).join('/'));
}

/** Sets the exit status, and says which rules decided nothing. Each level takes in the ones before it. */
export function conclude({ summary, unchecked = [], failures }: Report, { failOn }: VerdictFlags): void {
  for (const { rule, file, error } of failures) {
    process.stderr.write(`fluxgate: ${rule} failed on ${file} and decided nothing: ${error}\n`);
  }
  const { denied, warnings, skipped } = summary;
  const unknown = unchecked.length + failures.length + skipped.template + skipped.encrypted;
  const fails = [denied, warnings, unknown].slice(0, FAIL_ON.indexOf(failOn) + 1).some((count) => count > 0);
  process.exitCode = fails ? 1 : 0;
}
