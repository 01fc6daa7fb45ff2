import { type Document, isScalar, type Scalar } from 'yaml';
import type { Manifest } from '../model/file.js';
import type { Fault } from '../model/finding.js';
import { LineIndex, type TextPosition } from '../syntax/text-position.js';
import { parseLeniently } from '../syntax/yaml-file/documents.js';
import { locateField } from '../syntax/yaml-position.js';

/** Turns fields and offsets of one file into lines and columns. */
export class Locator {
  private documents: readonly Document[] | undefined;
  private lines: LineIndex | undefined;

  constructor(private readonly text: string) {}

  offsetOf(
    manifest: Pick<Manifest, 'document' | 'root'>,
    { field, line, column }: Pick<Fault, 'field' | 'line' | 'column'>,
  ): number {
    this.documents ??= parseLeniently(this.text).documents;
    const document = this.documents[manifest.document];
    if (!document) return 0;
    const { offset, node } = locateField(document, [...manifest.root, ...field]);
    if (line === undefined || !isScalar(node) || typeof node.value !== 'string') return offset;
    return offsetInString(this.text, node, visibleBefore(node.value, line, column ?? 1)) ?? offset;
  }

  positionAt(offset: number): TextPosition {
    this.lines ??= new LineIndex(this.text);
    return this.lines.positionOf(offset);
  }

  lineText(line: number): string {
    this.lines ??= new LineIndex(this.text);
    return this.lines.lineAt(line).trimEnd();
  }
}

// Indenting, folding and quoting change only white space and escapes, so the nth visible character of a string is the
// nth of its source.
function visibleBefore(value: string, line: number, column: number): number {
  const visible = (text: string): number => text.match(/\S/gu)?.length ?? 0;
  const lines = value.split('\n');
  const text = lines[line - 1] ?? '';
  // A position past the line's end stays on that line.
  const within = Math.min(column, text.trimEnd().length) - 1;
  return visible(lines.slice(0, line - 1).join('')) + visible(text.slice(0, Math.max(within, 0)));
}

const CHARACTER: Partial<Record<Scalar.Type, RegExp>> = {
  QUOTE_DOUBLE: /\\(?:x..|u[dD][89abAB]..\\u....|u....|U.{8}|.)|\S/gsu,
  QUOTE_SINGLE: /''|\S/gu,
};
const ESCAPED_SPACE = /^\\(?:[\sntrfv_LP]|(?:x|u00)(?:0[9a-dA-D]|20))$/;

function offsetInString(text: string, { range, type = 'PLAIN' }: Scalar, skipped: number): number | undefined {
  if (!range) return undefined;
  const opening = type.startsWith('QUOTE') ? 1 : 0;
  const start = type.startsWith('BLOCK') ? text.indexOf('\n', range[0]) + 1 : range[0] + opening;
  let last: number | undefined;
  let count = 0;
  for (const { 0: character, index } of text.slice(start, range[1] - opening).matchAll(CHARACTER[type] ?? /\S/gu)) {
    if (ESCAPED_SPACE.test(character)) continue;
    last = start + index;
    if (count++ === skipped) break;
  }
  return last;
}
