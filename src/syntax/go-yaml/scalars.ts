import { COLON, type Cursor, HASH, isSpaceOrEnd, NEWLINE, SPACE, TAB, TAB_MESSAGE } from './cursor.js';
import { type Scalar, scalar } from './nodes.js';

// In every function here, `indent` is the column of the innermost block list or map, and -1 at the top.

/** One line break reads as a space; of several, the first is dropped. */
const folded = (breaks: number): string => (breaks === 1 ? ' ' : '\n'.repeat(breaks - 1));

// Go counts "?" among them, so a URL with a query cannot stand bare inside brackets.
const FLOW_PUNCTUATION = new Set([...',?[]{}'].map((char) => char.charCodeAt(0)));

/** Also consumes the white space after the scalar, where Go allows tabs that it would refuse elsewhere. */
export function readPlain(cursor: Cursor, indent: number): Scalar {
  const start = cursor.offset;
  let end = start;
  let value = '';
  let breaks = 0;
  for (;;) {
    const from = cursor.offset;
    const to = plainLineEnd(cursor.text, from, cursor.flowDepth > 0);
    if (to === from) break;
    value += breaks === 0 ? cursor.text.slice(from, to) : folded(breaks) + cursor.text.slice(from, to);
    end = to;
    cursor.offset = to;
    breaks = passWhiteSpace(cursor, indent + 1);
    if (breaks === 0 || cursor.code === HASH || cursor.atDocumentEnd()) break;
    if (cursor.flowDepth === 0 && cursor.column <= indent) break;
  }
  cursor.entryAllowed = breaks > 0;
  return scalar(value, 'plain', start, end);
}

function plainLineEnd(text: string, from: number, inFlow: boolean): number {
  let end = from;
  for (let at = from; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code === NEWLINE || (code === HASH && at > end)) break;
    if (code === COLON && isSpaceOrEnd(text.charCodeAt(at + 1))) break;
    if (inFlow && FLOW_PUNCTUATION.has(code)) break;
    if (code > SPACE) end = at + 1;
  }
  return end;
}

/** Returns the number of line breaks passed. */
function passWhiteSpace(cursor: Cursor, firstColumnForTabs: number): number {
  let breaks = 0;
  for (;;) {
    const { code } = cursor;
    if (code === NEWLINE) {
      cursor.passNewline();
      breaks += 1;
    } else if (code === SPACE || code === TAB) {
      if (code === TAB && breaks > 0 && cursor.column < firstColumnForTabs) cursor.fail(TAB_MESSAGE);
      cursor.offset += 1;
    } else {
      return breaks;
    }
  }
}

const DOUBLE_QUOTED_RUN = /[^"\\ \t\n]*/y;
const SINGLE_QUOTED_RUN = /[^' \t\n]*/y;

/** Unlike YAML 1.2, Go takes continuation lines at any indentation. */
export function readQuoted(cursor: Cursor): Scalar {
  const { offset: start, char: quote } = cursor;
  const double = quote === '"';
  let value = '';
  cursor.offset += 1;
  for (;;) {
    if (cursor.atDocumentEnd())
      cursor.fail(`the string that opens here is never closed; add the closing ${quote}`, start);
    value += cursor.take(double ? DOUBLE_QUOTED_RUN : SINGLE_QUOTED_RUN) ?? '';
    const { offset, char } = cursor;
    if (char === quote) {
      cursor.offset += 1;
      if (double || cursor.char !== quote) break;
      value += quote;
      cursor.offset += 1;
    } else if (char === '\\') {
      value += readEscape(cursor);
    } else {
      const breaks = passWhiteSpace(cursor, 0);
      value += breaks > 0 ? folded(breaks) : cursor.text.slice(offset, cursor.offset);
    }
  }
  cursor.entryAllowed = false;
  return scalar(value, double ? 'double' : 'single', start, cursor.offset);
}

// YAML 1.1's escapes, which lack JSON's "\/".
const ESCAPE_LETTERS = '0abt\tnvfre "\'\\N_LP';
const ESCAPED = '\0\x07\b\t\t\n\v\f\r\x1b "\'\\\x85\xa0\u2028\u2029';
const HEX_ESCAPE = /x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;

function readEscape(cursor: Cursor): string {
  const start = cursor.offset;
  cursor.offset += 1;
  if (cursor.code === NEWLINE) return '\n'.repeat(passWhiteSpace(cursor, 0) - 1);

  const hex = cursor.take(HEX_ESCAPE);
  if (hex !== undefined) {
    const point = Number.parseInt(hex.slice(1), 16);
    if (point < 0xd800 || (point > 0xdfff && point <= 0x10ffff)) return String.fromCodePoint(point);
    cursor.fail('this escape is not a Unicode character; write the character itself', start);
  }
  const position = cursor.char === '' ? -1 : ESCAPE_LETTERS.indexOf(cursor.char);
  if (position === -1)
    cursor.fail('unknown escape in double quotes; use single quotes, or double the backslash', start);
  cursor.offset += 1;
  return ESCAPED.charAt(position);
}

const BLOCK_HEADER = /[|>](?:[+-][1-9]?|[1-9][+-]?)?[ \t]*/y;

export function readBlockScalar(cursor: Cursor, indent: number): Scalar {
  const start = cursor.offset;
  const header = cursor.take(BLOCK_HEADER) ?? '';
  if (cursor.code === HASH) cursor.passComment();
  if (cursor.offset !== cursor.lineEnd()) {
    cursor.fail(
      `a value that starts with ${header.charAt(0)} must be quoted, or its text begin on the next line`,
      start,
    );
  }
  const stated = /\d/.exec(header)?.[0];
  const lines = readBlockLines(cursor, indent, stated === undefined ? undefined : Math.max(indent, 0) + Number(stated));

  const last = lines.findLastIndex((line) => line !== '');
  const content = lines.slice(0, last + 1);
  const body = header.startsWith('|') ? content.join('\n') : foldLines(content);
  const finalBreaks = lines.length - Math.max(last, 0) - 1;
  const kept = header.includes('+') ? finalBreaks : header.includes('-') || last === -1 ? 0 : Math.min(finalBreaks, 1);
  cursor.entryAllowed = true;
  return scalar(body + '\n'.repeat(Math.max(kept, 0)), 'block', start, cursor.offset);
}

/** The lines without their margin. The last is empty when the text ends in a line break. */
function readBlockLines(cursor: Cursor, indent: number, statedMargin: number | undefined): string[] {
  const lines: string[] = [];
  let margin = statedMargin;
  let widest = Math.max(indent + 1, 1);
  while (cursor.code === NEWLINE) {
    cursor.passNewline();
    while (cursor.char === ' ' && cursor.column < (margin ?? Infinity)) cursor.offset += 1;
    if (cursor.char === '\t' && cursor.column < (margin ?? Infinity)) cursor.fail(TAB_MESSAGE);
    widest = Math.max(widest, cursor.column);
    const end = cursor.lineEnd();
    if (end > cursor.offset) {
      margin ??= widest;
      if (cursor.column < margin) return [...lines, ''];
    }
    lines.push(cursor.text.slice(cursor.offset, end));
    cursor.offset = end;
  }
  return lines;
}

function foldLines(lines: readonly string[]): string {
  let text = '';
  let previous: string | undefined;
  let breaks = 0;
  for (const line of lines) {
    if (line !== '') {
      const folds = previous !== undefined && !/^[ \t]/.test(previous) && !/^[ \t]/.test(line);
      text += (folds ? folded(breaks) : '\n'.repeat(breaks)) + line;
      previous = line;
      breaks = 0;
    }
    breaks += 1;
  }
  return text;
}
