import colors from 'picocolors';
import { printable } from '../../syntax/text.js';
import type { FileFinding, Place, Report, ShownStamp, Summary } from '../report.js';
import { count } from './count.js';
import { countUnchecked, describeUnchecked } from './unchecked.js';

type Colors = ReturnType<typeof colors.createColors>;

export function formatText(report: Report, coloured: boolean, verbose = false): string {
  const { findings, stamps = [], unchecked = [] } = report;
  const paint = colors.createColors(coloured);
  const blocks = [
    ...findings.map((finding) => describeFinding(finding, paint)),
    ...stamps.map((stamp) => describeStamp(stamp, paint)),
    describeUnchecked(unchecked, verbose)
      .map((line) => `${paint.cyan('unchecked')}: ${printable(line)}`)
      .join('\n'),
    describeSummary(report),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** As a block to stand above the rest; empty where there are none. */
export function formatNotices({ notices = [] }: Report, coloured: boolean): string {
  const label = colors.createColors(coloured).magenta('note');
  const lines = notices.map(({ message }) => `${label}: ${printable(message)}\n`);
  return lines.length > 0 ? `${lines.join('')}\n` : '';
}

/** The last line: what was checked, and what was not. */
export function describeSummary({ summary, findings, unchecked = [], failures }: Report): string {
  const { files, objects, denied, warnings, skipped, kustomizations, releases } = summary;
  const built = count(kustomizations ?? 0, 'Kustomization') + (releases ? ` and ${count(releases, 'release')}` : '');
  const origin = kustomizations === undefined ? `in ${count(files, 'file')}` : `from ${built}`;
  const checked = `Checked ${count(objects, 'object')} ${origin}`;
  const old = findings.filter((finding) => finding.new === false && finding.severity === 'warn').length;
  const found = `${denied} denied, ${count(warnings, 'warning')}${old > 0 ? ` (${old} old)` : ''}`;
  const rules = new Set(failures.map(({ rule }) => rule)).size;
  const gaps = [countUnchecked(unchecked), rules > 0 && `${count(rules, 'rule')} that failed`].filter(Boolean);
  const left = gaps.length > 0 ? ` Left unchecked: ${printable(gaps.join(', '))}.` : '';
  const ignored = summary.ignored > 0 ? `, ${summary.ignored} ignored` : '';
  return `${checked}: ${found}${ignored}.${left}${describeSkipped(skipped)}`;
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
  const where = [describeSubject(finding), finding.clusters?.join(', ')].filter(Boolean).join(', in ');
  const subject = [where, finding.new === false && 'the base has it too'].filter(Boolean).join('; ');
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
