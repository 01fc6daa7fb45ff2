import colors from 'picocolors';
import type { Json } from '../../syntax/json.js';
import { jsonText } from '../../syntax/large-integers.js';
import { printable } from '../../syntax/text.js';
import type { Comparison } from '../environments.js';
import type { Remark } from '../report.js';
import { code, inline, Page } from './markdown-text.js';

const MAX_CELL = 200;
const ABSENT = '-';

function cellsOf({ kind, namespace, name, field, left, right }: Comparison): string[] {
  const textOf = (value: Json | undefined): string =>
    value === undefined ? ABSENT : typeof value === 'string' && !field.startsWith('values') ? value : jsonText(value);
  const cells = [`${kind} ${[namespace, name].filter(Boolean).join('/')}`, field, textOf(left), textOf(right)];
  return cells.map((cell) => printable(cell.length > MAX_CELL ? `${cell.slice(0, MAX_CELL)}…` : cell));
}

function summaryOf(rows: readonly Comparison[]): string {
  return `${rows.filter(({ differs }) => differs).length} of ${rows.length} differ.`;
}

/** A star marks each row that differs. */
export function formatSideBySide(entries: readonly string[], rows: readonly Comparison[], coloured: boolean): string {
  const paint = colors.createColors(coloured);
  const table = [['', '', ...entries.map(printable)], ...rows.map(cellsOf)];
  const widths = [0, 1, 2].map((column) =>
    table.reduce((width, cells) => Math.max(width, cells[column]?.length ?? 0), 0),
  );
  const [head = '', ...lines] = table.map((cells) =>
    cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '),
  );
  const body = lines.map((line, position) => (rows[position]?.differs ? paint.yellow(`* ${line}`) : `  ${line}`));
  return `${[paint.bold(`  ${head}`), ...body, '', summaryOf(rows)].join('\n')}\n`;
}

/** The rows that differ come first, in case not all fit. */
export function formatSideBySideMarkdown(
  entries: readonly string[],
  rows: readonly Comparison[],
  remarks: readonly Remark[],
): string {
  const lineOf = (mark: string, cells: readonly string[]): string =>
    `| ${[mark, ...cells.map((cell) => cell && code(cell).replace(/\\*\|/g, '\\|'))].join(' | ')} |`;
  const sorted = rows.toSorted((one, other) => Number(other.differs) - Number(one.differs));
  const page = new Page();
  page.always(`${summaryOf(rows)}\n`);
  page.some(
    remarks.map(({ level, text }) => `- **${level}** ${inline(text)}`),
    'lines',
    0.2,
  );
  page.always(`\n${lineOf('', ['', '', ...entries.map((entry) => entry.slice(0, MAX_CELL))])}\n|---|---|---|---|---|`);
  page.some(
    sorted.map((row) => lineOf(row.differs ? '**differs**' : '', cellsOf(row))),
    'rows',
  );
  return page.toString();
}
