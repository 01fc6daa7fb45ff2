import colors from 'picocolors';
import type { Unchecked } from '../../model/build.js';
import { append } from '../../syntax/lists.js';
import { printable } from '../../syntax/text.js';
import type { FileFinding, Place, Report, ShownStamp, Summary } from '../report.js';

type Colors = ReturnType<typeof colors.createColors>;

const MAX_NAMED = 3;

export function formatText({ findings, stamps = [], unchecked = [], summary }: Report, coloured: boolean): string {
  const paint = colors.createColors(coloured);
  const blocks = [
    ...findings.map((finding) => describeFinding(finding, paint)),
    ...stamps.map((stamp) => describeStamp(stamp, paint)),
    describeUnchecked(unchecked)
      .map((line) => `${paint.cyan('unchecked')}: ${printable(line)}`)
      .join('\n'),
    describeSummary(summary),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

export function describeSummary(summary: Summary): string {
  const { files, objects, denied, warnings, skipped, kustomizations, releases } = summary;
  const built = count(kustomizations ?? 0, 'Kustomization') + (releases ? ` and ${count(releases, 'release')}` : '');
  const origin = kustomizations === undefined ? `in ${count(files, 'file')}` : `from ${built}`;
  const checked = `Checked ${count(objects, 'object')} ${origin}`;
  return `${checked}: ${denied} denied, ${count(warnings, 'warning')}.${describeSkipped(skipped)}`;
}

/** A line for each reason, which names its first few objects. The JSON report has them all. */
export function describeUnchecked(unchecked: readonly Unchecked[]): string[] {
  const byReason = new Map<string, string[]>();
  for (const entry of unchecked) append(byReason, entry.reason, describeSubject({ ...entry, field: '' }));
  return [...byReason].map(([reason, objects]) => {
    const names = [...new Set(objects)];
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
    return `${names.slice(0, MAX_NAMED).join(', ')}${more}: ${reason}`;
  });
}

export function describeSkipped({ notFlux, template, encrypted }: Summary['skipped']): string {
  const reasons = [
    notFlux > 0 && `${notFlux} not Flux's`,
    template > 0 && count(template, 'template'),
    encrypted > 0 && `${encrypted} encrypted`,
  ].filter(Boolean);
  return reasons.length === 0
    ? ''
    : ` Skipped ${count(notFlux + template + encrypted, 'file')}: ${reasons.join(', ')}.`;
}

/** The object and field, as in `HelmRelease shop/basket, spec.chart`. */
export function describeSubject({
  kind,
  namespace,
  name,
  field,
}: Pick<FileFinding, 'kind' | 'namespace' | 'name' | 'field'>): string {
  const object = `${kind} ${[namespace, name].filter(Boolean).join('/')}`.trim();
  return [object, field].filter(Boolean).join(', ');
}

function describeFinding(finding: FileFinding, paint: Colors): string {
  const { severity, message, rule, line, column, excerpt } = finding;
  const tint = severity === 'deny' ? paint.red : paint.yellow;
  const lines = [`${locationOf(finding, paint)} ${tint(severity)}: ${printable(message)} ${paint.dim(`(${rule})`)}`];
  const subject = [describeSubject(finding), finding.clusters?.join(', ')].filter(Boolean).join(', in ');
  if (subject) lines.push(`  ${paint.dim(printable(subject))}`);
  if (excerpt !== undefined) {
    const indent = ' '.repeat(Math.min(column, excerpt.length) - 1);
    lines.push(`  ${paint.dim(`${line} |`)} ${printable(excerpt)}`);
    lines.push(`  ${paint.dim(`${' '.repeat(String(line).length)} |`)} ${indent}${tint('^')}`);
  }
  return lines.join('\n');
}

function describeStamp(stamp: ShownStamp, paint: Colors): string {
  const value = stamp.value === undefined ? 'is removed' : `= ${JSON.stringify(stamp.value)}`;
  return `${locationOf(stamp, paint)} ${paint.green('stamp')}: ${printable(`${describeSubject(stamp)} ${value}`)}`;
}

function locationOf({ file, line, column }: Place, paint: Colors): string {
  return paint.bold(`${printable(file)}:${line}:${column}:`);
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
