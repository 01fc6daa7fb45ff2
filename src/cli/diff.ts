import { type Command, Option } from 'commander';
import type { BuildFlags, Workspace } from '../builder/workspace.js';
import { gapsIn } from '../check/built/build-gaps.js';
import { checkBuild } from '../check/built/check-build.js';
import { Tracer } from '../check/built/locate.js';
import { formatJson } from '../check/output/json.js';
import { describeUnchecked, formatText } from '../check/output/text.js';
import type { Report } from '../check/report.js';
import { describeChange, joinReports } from '../diff/describe-change.js';
import { compareEnvironments } from '../diff/environments.js';
import { formatDiffMarkdown } from '../diff/output/markdown.js';
import { formatSideBySide, formatSideBySideMarkdown } from '../diff/output/side-by-side.js';
import { formatDiffText } from '../diff/output/text.js';
import type { DiffReport, Remark } from '../diff/report.js';
import { loadPolicy } from '../engine/policy/load.js';
import { allObjectsOf, type Build } from '../model/build.js';
import { buildOptions, excludeOption } from './build-flags.js';
import { building } from './building.js';
import { print, wantsColour } from './terminal.js';
import { conclude, excludedBy, EXIT_STATUSES, failOnOption, type VerdictFlags } from './verdict.js';

const OUTPUTS = ['text', 'markdown', 'json'] as const;

interface Flags extends BuildFlags, VerdictFlags {
  readonly output: (typeof OUTPUTS)[number];
  readonly base?: string;
  readonly values?: boolean;
}

interface Outcome {
  readonly report: Report;
  readonly formats: Record<Flags['output'], () => string>;
}

export function register(program: Command): void {
  const command = program
    .command('diff')
    .description('say what Flux will do about a change, or compare two clusters; needs kustomize and helm')
    .argument('[entry...]', "clusters' folders (default: all); without --base, the two to compare")
    .option('--base <revision>', 'the Git revision that the clusters run; the change is from there to the work tree')
    .addOption(new Option('--values', "when comparing two clusters, their releases' values too").conflicts('base'))
    .option('--policy <file>', 'the policy file')
    .addOption(new Option('-o, --output <format>', 'the form of the report').choices(OUTPUTS).default('text'))
    .addOption(failOnOption())
    .addOption(excludeOption())
    .addHelpText('after', EXIT_STATUSES);
  for (const option of buildOptions()) command.addOption(option);

  command.action(async (entries: string[], flags: Flags) => {
    if (flags.base === undefined && entries.length !== 2) {
      throw new Error('pass --base REVISION to see what a change does, or name two entries to compare them');
    }
    const use = flags.base === undefined ? compare : plan;
    const { report, formats } = await building(entries, flags, (workspace) => use(workspace, flags));
    conclude(report, flags);
    print(formats[flags.output]());
  });
}

async function plan(workspace: Workspace, flags: Flags): Promise<Outcome> {
  const reports: DiffReport[] = [];
  const report = await checkBuild(workspace, await loadPolicy(flags.policy), {
    base: flags.base,
    isExcluded: excludedBy(flags, workspace.root),
    onlyNew: true,
    onChange(change) {
      const tracer = new Tracer(change.after.cluster);
      reports.push(describeChange(change, (spot) => tracer.locate(spot).file));
    },
  });
  const diff = joinReports(reports);
  const formats = {
    text: () => `${formatDiffText(diff, wantsColour())}\n${formatText(report, wantsColour())}`,
    markdown: () => formatDiffMarkdown(diff, remarksIn(report)),
    json: () => formatJson({ ...diff, ...report }),
  };
  return { report, formats };
}

async function compare(workspace: Workspace, { values = false }: Flags): Promise<Outcome> {
  const { entries } = workspace;
  if (entries.length < 2) throw new Error('both entries are the same folder; name two');
  const builds = await Promise.all(entries.map((entry) => workspace.build(entry)));
  const rows = compareEnvironments(...(builds as [Build, Build]), { values });
  const report = await gapsReport(builds);
  const hasGaps = remarksIn(report).length > 0;
  const formats = {
    text: () =>
      formatSideBySide(entries, rows, wantsColour()) + (hasGaps ? `\n${formatText(report, wantsColour())}` : ''),
    markdown: () => formatSideBySideMarkdown(entries, rows, remarksIn(report)),
    json: () => formatJson({ ...{ clusters: entries, rows }, ...report }),
  };
  return { report, formats };
}

/** Only what explains a missing row. */
async function gapsReport(builds: readonly Build[]): Promise<Report> {
  const findings = (await Promise.all(builds.map(gapsIn))).flat();
  const denied = findings.filter(({ severity }) => severity === 'deny').length;
  const unchecked = builds.flatMap(({ cluster, unchecked }) =>
    unchecked.filter(({ kind }) => kind !== 'CustomResourceDefinition').map((entry) => ({ cluster, ...entry })),
  );
  const summary = {
    files: new Set(builds.flatMap(({ kustomizations }) => kustomizations.flatMap(({ files }) => files))).size,
    objects: builds.flatMap(allObjectsOf).length,
    denied,
    warnings: findings.length - denied,
    skipped: { notFlux: 0, template: 0, encrypted: 0 },
    kustomizations: builds.flatMap(({ kustomizations }) => kustomizations).filter(({ state }) => state === 'built')
      .length,
    releases: builds.flatMap(({ releases }) => releases).filter(({ state }) => state === 'rendered').length,
  };
  return { findings, unchecked, summary, skipped: [], failures: [] };
}

function remarksIn({ findings, unchecked = [] }: Report): Remark[] {
  return [
    ...findings.map(({ severity, file, line, message, rule }) => ({
      level: severity,
      text: `${file}:${line} ${message} (${rule})`,
    })),
    ...describeUnchecked(unchecked).map((text) => ({ level: 'unchecked' as const, text })),
  ];
}
