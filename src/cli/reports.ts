import { writeFileSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { formatGithub } from '../check/output/github.js';
import { formatGitlab } from '../check/output/gitlab.js';
import { formatSarif } from '../check/output/sarif.js';
import type { Report } from '../check/report.js';
import type { Rule } from '../model/rule.js';
import { readFailure } from '../syntax/text.js';
import { print, wantsColour } from './terminal.js';
import { complain, endWith, fails, type VerdictFlags } from './verdict.js';

// One run gives its report in as many forms as are asked for, since building is what costs.

/** The forms that code hosts read. They hold findings alone, so `check` and `diff` share them. */
export const HOST_FORMATS = ['sarif', 'github', 'gitlab', 'junit'] as const;

export type HostFormat = (typeof HOST_FORMATS)[number];
export type Formats<Format extends string> = Record<Format, (coloured: boolean) => string | Promise<string>>;

interface ReportFile<Format> {
  readonly format: Format;
  readonly file: string;
}

export interface ReportFlags<Format> {
  readonly output: Format;
  readonly report?: readonly ReportFile<Format>[];
}

export function outputOption(formats: readonly string[]): Option {
  return new Option('-o, --output <format>', 'the form of the report').choices(formats).default('text');
}

export function reportOption(formats: readonly string[]): Option {
  const add = (value: string, earlier: readonly ReportFile<string>[] = []): ReportFile<string>[] => {
    const [, format = '', file] = /^(\w+)=(.+)$/s.exec(value) ?? [];
    if (!file || !formats.includes(format))
      throw new InvalidArgumentError(`Write FORMAT=FILE, where FORMAT is one of ${formats.join(', ')}.`);
    if (earlier.some((other) => other.file === file)) throw new InvalidArgumentError('Another report has that file.');
    return [...earlier, { format, file }];
  };
  const description = 'also write the report to a file, in any form of --output; may be repeated';
  return new Option('--report <format=file>', description).argParser(add);
}

export function formatsAskedFor<Format>({ output, report = [] }: ReportFlags<Format>): Format[] {
  return [output, ...report.map(({ format }) => format)];
}

export function hostFormats(
  report: Report,
  flags: VerdictFlags,
  tool: { readonly rules: readonly Rule[]; readonly version: string | undefined },
): Formats<HostFormat> {
  return {
    sarif: () => formatSarif(report, tool.rules, tool.version),
    github: () => formatGithub(report),
    gitlab: () => formatGitlab(report),
    async junit() {
      // No other form must pay for loading the XML library.
      const { formatJunit } = await import('../check/output/junit.js');
      return formatJunit(report, { status: Number(process.exitCode ?? 0), fails: (finding) => fails(finding, flags) });
    },
  };
}

/** Call it once the exit status is set. A file that cannot be written costs none of the others. */
export async function deliver<Format extends string>(
  formats: Formats<Format>,
  { output, report = [] }: ReportFlags<Format>,
): Promise<void> {
  print(await formats[output](wantsColour()));
  for (const { format, file } of report) write(file, await formats[format](false));
}

function write(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    complain(`cannot write the report ${file}: ${readFailure(error)}`);
    endWith(2);
  }
}
