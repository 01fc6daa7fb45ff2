import { type Document, isScalar, type Scalar } from 'yaml';
import type { Fault } from '../review/finding.js';
import { locateField } from '../syntax/yaml-position.js';
import type { Manifest } from './source-file.js';
import { parseDocuments } from './yaml-documents.js';

export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Turns fields and offsets of one file into lines and columns. */
export class Locator {
  private documents: readonly Document[] | undefined;
  private lineStarts: number[] | undefined;

  constructor(private readonly text: string) {}

  offsetOf(manifest: Manifest, { field, line, column }: Pick<Fault, 'field' | 'line' | 'column'>): number {
    this.documents ??= parseDocuments(this.text).documents;
    const document = this.documents[manifest.document];
    if (!document) return 0;
    const { offset, node } = locateField(document, [...manifest.root, ...field]);
    if (line === undefined || !isScalar(node) || typeof node.value !== 'string') return offset;
    return offsetInString(this.text, node, visibleBefore(node.value, line, column ?? 1)) ?? offset;
  }

  positionAt(offset: number): Position {
    const starts = this.starts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  lineText(line: number): string {
    const starts = this.starts();
    return this.text.slice(starts[line - 1], starts[line]).trimEnd();
  }

  private starts(): number[] {
    return (this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)]);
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
