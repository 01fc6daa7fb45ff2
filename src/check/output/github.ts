import { printable } from '../../syntax/text.js';
import type { FileFinding, Report, ShownStamp } from '../report.js';
import { repositoryPath } from './repository-path.js';
import { describeSubject, describeSummary } from './text.js';
import { describeUnchecked } from './unchecked.js';

/** GitHub Actions' workflow commands, which it shows as annotations on the lines. */
export function formatGithub(report: Report): string {
  const { findings, stamps = [], unchecked = [] } = report;
  const lines = [
    ...findings.map((finding) =>
      command(finding.severity === 'deny' ? 'error' : 'warning', finding, finding.rule, finding.message),
    ),
    ...stamps.map((stamp) => command('notice', stamp, 'stamp', JSON.stringify(stamp.value) ?? 'removed')),
    ...describeUnchecked(unchecked).map((line) => annotation('notice', 'unchecked', line)),
    describeSummary(report),
  ];
  return `${lines.join('\n')}\n`;
}

/** One that belongs to no line. */
export function annotation(level: 'error' | 'warning' | 'notice', title: string, text: string): string {
  return `::${level} title=${title}::${dataOf(text)}`;
}

function command(level: string, place: FileFinding | ShownStamp, title: string, message: string): string {
  const file = dataOf(repositoryPath(place.file)).replace(/[:,]/g, encodeURIComponent);
  const text = [describeSubject(place), message].filter(Boolean).join(': ');
  const properties = `file=${file},line=${place.line},col=${place.column},title=${title}`;
  return `::${level} ${properties}::${dataOf(text)}`;
}

/** The runner decodes only line breaks and the percent sign. */
function dataOf(text: string): string {
  return printable(text.replace(/[%\r\n]/g, encodeURIComponent));
}
