import { type Command, InvalidArgumentError, Option } from 'commander';
import { excludedBy } from '../builder/exclusions.js';
import type { BuildFlags } from '../builder/workspace.js';
import { check } from '../check/check.js';
import { readInputs } from '../check/inputs.js';
import { formatJson } from '../check/output/json.js';
import { describeSkipped, formatNotices, formatText } from '../check/output/text.js';
import type { Report } from '../check/report.js';
import type { Policy } from '../model/policy.js';
import { printable } from '../syntax/text.js';
import { buildOptions, excludeOption, givenBuildFlag } from './build-flags.js';
import {
  deliver,
  formatsAskedFor,
  HOST_FORMATS,
  hostFormats,
  outputOption,
  type ReportFlags,
  reportOption,
} from './reports.js';
import { withSettings } from './settings.js';
import { conclude, EXIT_STATUSES, failOnOption, type VerdictFlags, verboseOption } from './verdict.js';

const OUTPUTS = ['text', 'json', ...HOST_FORMATS] as const;
const WITH_STAMPS = ['text', 'json', 'github'];

const MENTION_BUILD =
  'These files have Flux Kustomizations. `fluxgate check --build` reviews what Flux builds from them.\n';

interface Flags extends BuildFlags, VerdictFlags, ReportFlags<(typeof OUTPUTS)[number]> {
  readonly stdinFilename?: string;
  readonly showStamps?: boolean;
  readonly build?: boolean;
  readonly base?: string;
}

export function register(program: Command): void {
  const command = program
    .command('check')
    .description("run the webhook's rules on manifests, or on what Flux builds from a repository")
    .argument('[path...]', "files, folders, or - for standard input; with --build, clusters' folders")
    .option('--policy <file>', 'the policy file (default: .fluxgate.yaml)')
    .addOption(outputOption(OUTPUTS))
    .addOption(reportOption(OUTPUTS))
    .addOption(failOnOption())
    .addOption(verboseOption())
    .addOption(excludeOption())
    .addOption(new Option('--show-stamps', 'also print what the webhook would add on creation').conflicts('build'))
    .addOption(
      new Option('--stdin-filename <file>', 'judge standard input as this file').argParser(fileName).conflicts('build'),
    )
    .optionsGroup('Building:')
    .option('--build', 'build the repository as Flux does, and review the result; needs kustomize and helm')
    .option(
      '--base <revision>',
      'deny only the faults that this Git revision does not have, and judge the change from it',
    )
    .addHelpText('after', EXIT_STATUSES);
  for (const option of buildOptions()) command.addOption(option);

  command.action(async (named: string[], given: Flags) => {
    const needsBuild = given.base === undefined ? givenBuildFlag(command) : '--base';
    if (needsBuild && !given.build) throw new Error(`${needsBuild} needs --build`);
    const withoutStamps = formatsAskedFor(given).find((format) => !WITH_STAMPS.includes(format));
    if (given.showStamps && withoutStamps) throw new Error(`${withoutStamps} has no place for stamps; use json`);
    const { paths, flags, policy } = await withSettings<Flags>(command, withStdinNamed(named, given), {
      builds: given.build === true,
    });
    const report = await (flags.build ? checkBuilt : checkWritten)(paths, policy, flags);

    const formats = {
      text: (coloured: boolean) =>
        formatNotices(report, coloured) +
        listSkipped(report, flags) +
        formatText(report, coloured, flags.verbose) +
        (report.hasKustomizations ? MENTION_BUILD : ''),
      json: () => formatJson(report),
      ...hostFormats(report, flags, { rules: policy.rules, version: program.version() }),
    };
    conclude(report, flags);
    await deliver(formats, flags);
  });
}

function fileName(value: string): string {
  if (value === '') throw new InvalidArgumentError('Name a file.');
  return value;
}

function withStdinNamed(paths: readonly string[], { stdinFilename }: Flags): readonly string[] {
  if (stdinFilename === undefined) return paths;
  if (paths.length === 0) return [stdinFilename];
  if (!paths.includes('-')) throw new Error('--stdin-filename needs - among the paths, or no path at all');
  return paths.map((path) => (path === '-' ? stdinFilename : path));
}

async function checkWritten(paths: readonly string[], policy: Policy, flags: Flags): Promise<Report> {
  if (paths.length === 0) throw new Error("missing required argument 'path'; name files or folders, or pass --build");
  const report = await check(readInputs(paths, flags.stdinFilename), policy, {
    ...flags,
    isExcluded: excludedBy(flags, '.'),
  });
  const { files, skipped } = report.summary;
  const allExcluded = report.skipped.some(({ reason }) => reason === 'excluded');
  if (files === 0 && !allExcluded)
    throw new Error(`nothing to check: no Flux manifest in ${paths.join(', ')}.${describeSkipped(skipped)}`);
  return report;
}

async function checkBuilt(entries: readonly string[], policy: Policy, flags: Flags): Promise<Report> {
  // Plain `check` must not pay for loading these.
  const { building } = await import('./building.js');
  const { preflight } = await import('../check/built/preflight.js');
  const { report } = await building(entries, flags, (workspace) =>
    preflight({ workspace, policy, base: flags.base, isExcluded: excludedBy(flags, workspace.root) }),
  );
  return report;
}

/** Only where they are asked for or decide the exit status, since a repository may have hundreds. */
function listSkipped({ skipped }: Report, { failOn, verbose }: Flags): string {
  return verbose || failOn === 'unchecked'
    ? skipped.map(({ file, reason }) => `${printable(file)}: skipped: ${reason}\n`).join('')
    : '';
}
