import colors from 'picocolors';
import type { FileFinding, Place, Report, ShownStamp, Summary } from '../report.js';

type Colors = ReturnType<typeof colors.createColors>;

export function formatText({ findings, stamps = [], summary }: Report, coloured: boolean): string {
  const paint = colors.createColors(coloured);
  const blocks = [
    ...findings.map((finding) => describeFinding(finding, paint)),
    ...stamps.map((stamp) => describeStamp(stamp, paint)),
    describeSummary(summary),
  ];
  return `${blocks.join('\n\n')}\n`;
}

export function describeSummary({ files, objects, denied, warnings, skipped }: Summary): string {
  const checked = `Checked ${count(objects, 'object')} in ${count(files, 'file')}`;
  return `${checked}: ${denied} denied, ${count(warnings, 'warning')}.${describeSkipped(skipped)}`;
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
export function describeSubject({ kind, namespace, name, field }: Place & { field: string }): string {
  const object = `${kind} ${[namespace, name].filter(Boolean).join('/')}`.trim();
  return [object, field].filter(Boolean).join(', ');
}

function describeFinding(finding: FileFinding, paint: Colors): string {
  const { severity, message, rule, line, column, excerpt } = finding;
  const tint = severity === 'deny' ? paint.red : paint.yellow;
  const lines = [`${locationOf(finding, paint)} ${tint(severity)}: ${printable(message)} ${paint.dim(`(${rule})`)}`];
  const subject = describeSubject(finding);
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

// A file's own escape sequences must not reach the terminal.
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
