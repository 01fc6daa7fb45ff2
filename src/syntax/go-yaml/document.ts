// The `yaml` package reads YAML 1.2, and go-yaml a dialect of 1.1. They part on tabs, escapes, anchor names, the
// indentation inside brackets and quotes, and text after the first document, each way round. A denial has to rest on
// Go's answer, so patches have a reader of their own. It is also fast enough to run on every write.
import { Cursor, type Dialect } from './cursor.js';
import { Extent } from './extent.js';
import { NodeReader } from './node-reader.js';
import type { YamlNode } from './nodes.js';
import { ReadError } from './read-error.js';

export interface YamlDocument {
  readonly root: YamlNode;
  /** Where content begins that Go never reads, since it stops after the first document. */
  readonly unread: number | undefined;
  readonly comments: readonly number[];
}

interface ReadOptions {
  readonly dialect: Dialect;
  readonly start?: number;
  readonly end?: number;
  readonly extent?: Extent;
}

// eslint-disable-next-line no-control-regex -- these are what YAML forbids
const UNUSUAL = /[\0-\x08\x0b-\x1f\u2028\u2029]/;
// eslint-disable-next-line no-control-regex
const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f]/;
const OTHER_LINE_BREAKS = /[\r\u2028\u2029]/g;
const VERSION_DIRECTIVE = /%YAML[ \t]+0?1\.0?1[ \t]*(?=[#\n]|$)/y;
const DIRECTIVE = /%(?:YAML|TAG)[ \t]/y;
const FILLER = /[ \t\n]+|#.*|(?<=\n)(?:---|\.\.\.)(?=\s|$)/y;

/** Reads the first document between two offsets of a text without CRLF. Throws a ReadError. */
export function readDocument(text: string, options: ReadOptions): YamlDocument {
  const { dialect, start = 0, end = text.length, extent = new Extent(Infinity) } = options;
  const from = text.charAt(start) === '\ufeff' ? start + 1 : start;
  const cursor = new Cursor(withPlainLineBreaks(text, from, end), from, dialect);
  passDocumentStart(cursor);
  const root = readRoot(cursor, new NodeReader(cursor, extent));
  extent.checkAliases(root.start);
  const unread = findUnread(cursor);
  return { root, unread, comments: cursor.comments };
}

function readRoot(cursor: Cursor, reader: NodeReader): YamlNode {
  cursor.skipSpace();
  const hasProperties = cursor.char === '&' || cursor.char === '!';
  try {
    return reader.blockNode(-1, false);
  } catch (error) {
    // Go may take a lone anchor or tag for the whole document, and never come to the error.
    if (hasProperties && error instanceof ReadError && error.failure === 'syntax') cursor.giveUp();
    throw error;
  }
}

function withPlainLineBreaks(text: string, start: number, end: number): string {
  const part = text.slice(start, end);
  if (!UNUSUAL.test(part)) return text.slice(0, end);

  const control = part.search(CONTROL);
  if (control === -1) return text.slice(0, start) + part.replace(OTHER_LINE_BREAKS, '\n');
  // Go checks characters a buffer at a time, so it may never come to one in a later document.
  const failure = /\n(?:---|\.\.\.)/.test(part.slice(0, control)) ? 'unknown' : 'syntax';
  throw new ReadError('a control character is not allowed; remove it', start + control, failure);
}

function passDocumentStart(cursor: Cursor): void {
  cursor.skipSpace();
  const directed = cursor.column === 0 && cursor.char === '%';
  if (directed) {
    if (cursor.text.includes('%TAG', cursor.offset)) cursor.giveUp();
    if (!cursor.take(VERSION_DIRECTIVE))
      cursor.fail('the only directive that kustomize reads is %YAML 1.1; remove the line');
    cursor.skipSpace();
  }
  if (cursor.atMarker('---')) {
    cursor.offset += 3;
    cursor.entryAllowed = false;
  } else if (directed) {
    cursor.fail('kustomize cannot read a directive here; remove it', cursor.text.lastIndexOf('%YAML', cursor.offset));
  } else if (cursor.atMarker('...')) {
    cursor.fail('"..." ends a document that has not begun; remove the line');
  }
}

function findUnread(cursor: Cursor): number | undefined {
  cursor.skipSpace();
  if (cursor.offset >= cursor.text.length) return undefined;

  // Go looks at what comes next before it stops.
  const { offset, char } = cursor;
  if (cursor.column === 0 && cursor.take(DIRECTIVE)) return offset;
  if ('%@`'.includes(char)) cursor.fail(`a value cannot start with ${char}; quote the value, or remove the character`);
  while (cursor.take(FILLER));
  return cursor.offset < cursor.text.length ? cursor.offset : undefined;
}
