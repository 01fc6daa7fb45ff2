import { excludedBy } from '../builder/exclusions.js';
import type { BuildFlags, Workspace } from '../builder/workspace.js';
import { Tracer } from '../check/built/locate.js';
import { forGaps, preflight } from '../check/built/preflight.js';
import { formatJson } from '../check/output/json.js';
import { describeSubject, describeSummary, formatNotices, formatText } from '../check/output/text.js';
import { describeUnchecked } from '../check/output/unchecked.js';
import type { FileFinding, Report } from '../check/report.js';
import { describeChange, joinReports } from '../diff/describe-change.js';
import { compareEnvironments, deployedIn } from '../diff/environments.js';
import { formatDiffMarkdown } from '../diff/output/markdown.js';
import { formatSideBySide, formatSideBySideMarkdown } from '../diff/output/side-by-side.js';
import { formatDiffText } from '../diff/output/text.js';
import type { Remark } from '../diff/report.js';
import { defaultPolicy } from '../engine/policy/default.js';
import type { Policy } from '../model/policy.js';
import { building } from './building.js';
import { deliver, type Formats, type HostFormat, hostFormats, type ReportFlags } from './reports.js';
import { conclude, type VerdictFlags } from './verdict.js';

type OwnFormat = 'text' | 'markdown' | 'json';

export interface Flags extends BuildFlags, VerdictFlags, ReportFlags<OwnFormat | HostFormat> {
  readonly base?: string;
  readonly values?: boolean;
}

interface Outcome {
  readonly report: Report;
  readonly formats: Formats<OwnFormat>;
}

export async function run(
  entries: readonly string[],
  flags: Flags,
  policy: Policy,
  version: string | undefined,
): Promise<void> {
  const { report, formats } = await building(entries, flags, (workspace) =>
    flags.base === undefined ? compare(workspace, flags) : plan(workspace, flags, policy),
  );
  conclude(report, flags);
  await deliver({ ...formats, ...hostFormats(report, flags, { rules: policy.rules, version }) }, flags);
}

async function plan(workspace: Workspace, flags: Flags, policy: Policy): Promise<Outcome> {
  const { report, shown } = await preflight({
    workspace,
    policy,
    base: flags.base,
    isExcluded: excludedBy(flags, workspace.root),
    onlyNew: true,
    show({ build, change }) {
      const tracer = new Tracer(build.cluster);
      return change && describeChange(change, (spot) => tracer.locate(spot).file);
    },
  });
  const diff = joinReports(shown);
  const formats = {
    text: (coloured: boolean) =>
      `${formatNotices(report, coloured)}${formatDiffText(diff, coloured, flags.verbose)}\n${formatText(report, coloured, flags.verbose)}`,
    markdown: () => formatDiffMarkdown(diff, remarksIn(report, flags.verbose), describeSummary(report)),
    json: () => formatJson({ ...diff, ...report }),
  };
  return { report, formats };
}

async function compare(workspace: Workspace, { values = false, verbose }: Flags): Promise<Outcome> {
  const { entries } = workspace;
  if (entries.length < 2) throw new Error('both entries are the same folder; name two');
  const { report: whole, shown } = await preflight({
    workspace,
    policy: forGaps(defaultPolicy),
    keepsIgnored: true,
    show: ({ build }) => ({ deployed: deployedIn(build, { values }) }),
  });
  const [left = [], right = []] = shown.map(({ deployed }) => deployed);
  const rows = compareEnvironments(left, right);
  // A schema that is missing explains no missing row.
  const report = { ...whole, unchecked: whole.unchecked?.filter(({ cause }) => cause !== 'schema') };
  const hasGaps = remarksIn(report).length > 0;
  const formats = {
    text: (coloured: boolean) =>
      formatSideBySide(entries, rows, coloured) + (hasGaps ? `\n${formatText(report, coloured, verbose)}` : ''),
    markdown: () => formatSideBySideMarkdown(entries, rows, remarksIn(report, verbose)),
    json: () => formatJson({ ...{ clusters: entries, rows }, ...report }),
  };
  return { report, formats };
}

function remarksIn({ findings, unchecked = [], notices = [] }: Report, verbose = false): Remark[] {
  return [
    ...notices.map(({ message }) => ({ level: 'note' as const, text: message })),
    ...findings.map((finding) => ({ level: finding.severity, text: describeFinding(finding) })),
    ...describeUnchecked(unchecked, verbose).map((text) => ({ level: 'unchecked' as const, text })),
  ];
}

/** It names the object, since one line of a file may make several. */
function describeFinding(finding: FileFinding): string {
  const { file, line, message, rule } = finding;
  const subject = describeSubject({ ...finding, field: '' });
  return `${file}:${line} ${subject && `${subject}: `}${message} (${rule})`;
}
