import { relative, sep } from 'node:path';
import { type Command, Option } from 'commander';
import type { BuildFlags } from '../build/workspace.js';
import { check } from '../check/check.js';
import { readInputs } from '../check/inputs.js';
import { formatGithub } from '../check/output/github.js';
import { formatJson } from '../check/output/json.js';
import { formatSarif } from '../check/output/sarif.js';
import { describeSkipped, formatText, printable } from '../check/output/text.js';
import type { Report } from '../check/report.js';
import { loadPolicy } from '../engine/policy/load.js';
import type { Policy } from '../model/policy.js';
import { isIgnored, parseExclusions } from '../syntax/ignore-patterns.js';
import { buildOptions, excludeOption, givenBuildFlag, withProgress } from './build-flags.js';
import { print, wantsColour } from './terminal.js';

const OUTPUTS = ['text', 'json', 'sarif', 'github'] as const;
const FAIL_ON = ['deny', 'warn', 'unchecked'] as const;

const MENTION_BUILD =
  'These files have Flux Kustomizations. `fluxgate check --build` reviews what Flux builds from them.\n';

interface Flags extends BuildFlags {
  readonly policy?: string;
  readonly output: (typeof OUTPUTS)[number];
  readonly failOn: (typeof FAIL_ON)[number];
  readonly showStamps?: boolean;
  readonly build?: boolean;
  readonly base?: string;
}

export function register(program: Command): void {
  const command = program
    .command('check')
    .description("run the webhook's rules on manifests, or on what Flux builds from a repository")
    .argument('[path...]', "files, folders, or - for standard input; with --build, clusters' folders")
    .option('--policy <file>', 'the policy file')
    .addOption(new Option('-o, --output <format>', 'the form of the report').choices(OUTPUTS).default('text'))
    .addOption(new Option('--fail-on <level>', 'the least that gives exit 1').choices(FAIL_ON).default('deny'))
    .addOption(excludeOption())
    .addOption(new Option('--show-stamps', 'also print what the webhook would add on creation').conflicts('build'))
    .optionsGroup('Building:')
    .option('--build', 'build the repository as Flux does, and review the result; needs kustomize and helm')
    .option('--base <revision>', 'deny only the faults that this Git revision does not have')
    .addHelpText('after', '\nExit status: 0 nothing denied, 1 something denied, 2 could not check.');
  for (const option of buildOptions()) command.addOption(option);

  command.action(async (paths: string[], flags: Flags) => {
    const needsBuild = flags.base === undefined ? givenBuildFlag(command) : '--base';
    if (needsBuild && !flags.build) throw new Error(`${needsBuild} needs --build`);
    if (flags.showStamps && flags.output === 'sarif')
      throw new Error('SARIF has no place for stamps; use --output json');
    const policy = await loadPolicy(flags.policy);
    const report = await (flags.build ? checkBuilt : checkWritten)(paths, policy, flags);

    for (const { rule, file, error } of report.failures) {
      process.stderr.write(`fluxgate: ${rule} failed on ${file} and decided nothing: ${error}\n`);
    }
    const formats = {
      text: () =>
        listSkipped(report, flags) +
        formatText(report, wantsColour()) +
        (report.hasKustomizations ? MENTION_BUILD : ''),
      json: () => formatJson(report),
      sarif: () => formatSarif(report, policy.rules, program.version()),
      github: () => formatGithub(report),
    };
    process.exitCode = fails(report, flags) ? 1 : 0;
    print(formats[flags.output]());
  });
}

async function checkWritten(paths: readonly string[], policy: Policy, flags: Flags): Promise<Report> {
  if (paths.length === 0) throw new Error("missing required argument 'path'; name files or folders, or pass --build");
  const report = await check(readInputs(paths), policy, { ...flags, isExcluded: excludedBy(flags, '.') });
  const { files, skipped } = report.summary;
  const allExcluded = report.skipped.some(({ reason }) => reason === 'excluded');
  if (files === 0 && !allExcluded)
    throw new Error(`nothing to check: no Flux manifest in ${paths.join(', ')}.${describeSkipped(skipped)}`);
  return report;
}

async function checkBuilt(entries: readonly string[], policy: Policy, flags: Flags): Promise<Report> {
  // Plain `check` must not pay for loading these.
  const { inWorkspace } = await import('../build/workspace.js');
  const { checkBuild } = await import('../check/build/check-build.js');
  return withProgress((progress) =>
    inWorkspace(entries, flags, progress, (workspace) =>
      checkBuild(workspace, policy, { base: flags.base, isExcluded: excludedBy(flags, workspace.root) }),
    ),
  );
}

function excludedBy({ exclude = [] }: Flags, root: string): (path: string) => boolean {
  const patterns = parseExclusions(exclude);
  return (path) => patterns.length > 0 && isIgnored(patterns, relative(root, path).split(sep).join('/'));
}

/** Each level takes in the ones before it. */
function fails({ summary, unchecked = [], failures }: Report, { failOn }: Flags): boolean {
  const { denied, warnings, skipped } = summary;
  const unknown = unchecked.length + failures.length + skipped.template + skipped.encrypted;
  return [denied, warnings, unknown].slice(0, FAIL_ON.indexOf(failOn) + 1).some((count) => count > 0);
}

/** Only where they decide the exit status, since a repository may have hundreds. The JSON report always has them. */
function listSkipped({ skipped }: Report, { failOn }: Flags): string {
  return failOn === 'unchecked'
    ? skipped.map(({ file, reason }) => `${printable(file)}: skipped: ${reason}\n`).join('')
    : '';
}
