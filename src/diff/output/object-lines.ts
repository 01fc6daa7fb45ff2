import { diffArrays } from 'diff';
import { stringify } from 'yaml';
import { MASKED } from '../../model/masking.js';
import { FOR_GO } from '../../syntax/go-yaml/printing.js';
import type { Json } from '../../syntax/json.js';
import type { ChangedField, ChangedObject } from '../report.js';
import { describeSchemas, isOfSchema } from './schema-lines.js';

// What the text and the Markdown show of an object. Each line starts with `+`, `-` or a space, as in a unified diff.

const CONTEXT_LINES = 2;
// Past this, a text counts as replaced whole, so that comparing stays quick.
const MAX_EDITS = 2000;
// A dashboard or a list of rules must leave room for the object's other fields.
const MAX_LINES_A_FIELD = 40;
const MAX_LINE_LENGTH = 400;
const CONTEXT_CHARACTERS = 60;

/** Without `verbose`, long values are cut and a CRD's schema is summed up. */
export function linesOfObject({ kind, fields }: ChangedObject, verbose: boolean): string[] {
  if (verbose) return fields.flatMap((field) => [`  ${field.field}`, ...changedLines(field)]);
  const isSummed = (field: ChangedField): boolean => kind === 'CustomResourceDefinition' && isOfSchema(field);
  return [
    ...describeSchemas(fields.filter(isSummed)),
    ...fields.filter((field) => !isSummed(field)).flatMap(shortLinesOf),
  ];
}

export function atMost(most: number, lines: readonly string[]): string[] {
  // The last line is no longer than the one that would stand for it.
  if (lines.length <= most + 1) return [...lines];
  return [...lines.slice(0, most), `    … and ${lines.length - most} more lines (--output text --verbose)`];
}

function shortLinesOf(field: ChangedField): string[] {
  const lines = [`  ${field.field}`, ...atMost(MAX_LINES_A_FIELD, fromDifference(changedLines(field)))];
  return lines.map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
}

/** Two long lines that are cut at the same place may look the same. So they start shortly before they differ. */
function fromDifference(lines: readonly string[]): string[] {
  const shown = [...lines];
  for (const [at, removed] of lines.entries()) {
    const added = lines[at + 1] ?? '';
    if (!removed.startsWith('-') || !added.startsWith('+') || removed.length <= MAX_LINE_LENGTH) continue;
    let same = 1;
    while (same < removed.length && removed[same] === added[same]) same += 1;
    if (same < MAX_LINE_LENGTH - CONTEXT_CHARACTERS) continue;
    shown[at] = `-   …${removed.slice(same - CONTEXT_CHARACTERS)}`;
    shown[at + 1] = `+   …${added.slice(same - CONTEXT_CHARACTERS)}`;
  }
  return shown;
}

function changedLines({ before, after }: ChangedField): string[] {
  const old = linesOf(before);
  const lines = linesOf(after);
  // A masked value has changed although it looks the same.
  const isSame = old.join('\n') === lines.join('\n');
  const whole = [
    { removed: true, added: false, value: old },
    { removed: false, added: true, value: lines },
  ];
  const parts = (isSame ? undefined : diffArrays(old, lines, { maxEditLength: MAX_EDITS })) ?? whole;
  return parts.flatMap(({ added, removed, value }, position) => {
    if (added || removed) return value.map((line) => `${added ? '+' : '-'}   ${line}`);
    const start = position === 0 ? [] : value.slice(0, CONTEXT_LINES);
    const end = position === parts.length - 1 ? [] : value.slice(-CONTEXT_LINES);
    const kept = start.length + end.length < value.length ? [...start, '…', ...end] : value;
    return kept.map((line) => `    ${line}`);
  });
}

function linesOf(value: Json | undefined): string[] {
  if (value === undefined) return [];
  const isLongText = typeof value === 'string' && value.includes('\n');
  if (value === MASKED) return [MASKED];
  return (isLongText ? value : stringify(value, FOR_GO)).replace(/\n$/, '').split('\n');
}
