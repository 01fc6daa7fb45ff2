import { CST, Lexer } from 'yaml';
import { LineIndex, type TextPosition } from './text-position.js';

// How an author accepts a finding: by a comment in a file, or by a trailer on a commit.

export const TRAILER = 'Fluxgate-Ignore';

/** One that is malformed has no rules. */
export interface IgnoreMark extends TextPosition {
  readonly rules: readonly string[];
  readonly reason: string;
}

export interface IgnoreComment extends IgnoreMark {
  /** The lines whose findings it accepts. */
  readonly first: number;
  readonly last: number;
  /** The start of the first of them, which tells it from its like when lines move. */
  readonly subject: string;
  /** It is in a string that is no patch, such as a script. There it may only look like a comment. */
  readonly isInText: boolean;
}

export interface IgnoreTrailer extends IgnoreMark {
  /** Git takes it for a part of the message's body. */
  readonly isMisplaced: boolean;
}

const MENTION = /fluxgate/i;
// Near misses too, so that they can be pointed out.
const MEANT = /(?<=^|\s)#+\s*fluxgate(?:\s*[:-]\s*ignore\b|\s+ignore\s*\[|\s*:\s*[a-z-]+\[)/i;
const COMMENT = /^#+\s*fluxgate:\s*ignore\[([^\]]*)\](.*)$/;
const MEANT_TRAILER = /^fluxgate[-_ ]?ignore(?:\s*:|\s+[a-z0-9]+-)/i;
const RULE_ID = /^[\w-]{1,100}$/;
const PATCH_KEY = /\bpatch["']?\s*:\s*(?:[&!]\S+\s+)*$/;
// A patch may set a patch that sets a script. Each level is read again.
const MAX_DEPTH = 5;

const MALFORMED = { rules: [], reason: '' };

/** Text in a quoted, plain or folded string is no comment. A literal block is read as a file of its own. */
export function ignoreCommentsIn(text: string): IgnoreComment[] {
  if (!MENTION.test(text)) return [];
  return commentsIn({ text, start: 0, depth: 0, isInText: false }, new LineIndex(text));
}

/** The whole file, or a literal block in it. */
interface Region {
  readonly text: string;
  /** Its offset in the file. */
  readonly start: number;
  readonly depth: number;
  readonly isInText: boolean;
}

interface Token {
  readonly type: 'comment' | 'string' | 'literal';
  readonly source: string;
  readonly offset: number;
  /** Of the quote or the block's header. */
  readonly opening: number;
}

function commentsIn(region: Region, lines: LineIndex): IgnoreComment[] {
  const lineOf = (offset: number): number => lines.positionOf(offset).line;
  const textBefore = (offset: number): string => {
    const { line, column } = lines.positionOf(offset);
    return lines.lineAt(line).slice(0, column - 1);
  };
  const own: (IgnoreMark & { isAlone: boolean })[] = [];
  const inner: IgnoreComment[][] = [];
  const stringEnds = new Map<number, number>();
  for (const { type, source, offset, opening } of tokensOf(region)) {
    if (type !== 'comment') stringEnds.set(lineOf(opening), lineOf(offset + Math.max(source.length - 1, 0)));
    if (type === 'string' || !MENTION.test(source)) continue;
    if (type === 'literal' && region.depth < MAX_DEPTH) {
      const isInText = region.isInText || !PATCH_KEY.test(textBefore(opening));
      inner.push(commentsIn({ text: source, start: offset, depth: region.depth + 1, isInText }, lines));
    }
    const at = type === 'comment' ? source.search(MEANT) : -1;
    const isAlone = textBefore(offset).trim() === '';
    // A line that is commented out takes its own comment with it.
    if (at === -1 || (isAlone && at > 0)) continue;
    const [, rules = '', reason = ''] = COMMENT.exec(source.slice(at).trimEnd()) ?? [];
    own.push({ ...markOf(rules, reason), ...lines.positionOf(offset + at), isAlone });
  }

  const { isInText } = region;
  const end = lineOf(region.start + region.text.length - 1);
  // Several may stand above one line.
  const targets = new Map<number, number>();
  for (const { line, isAlone } of own.toReversed()) if (isAlone) targets.set(line, targets.get(line + 1) ?? line + 1);
  const placed = own.map(({ rules, reason, line, column }) => {
    const first = targets.get(line) ?? line;
    // A comment within a string would change it, so one on its key speaks for all its lines.
    const last = Math.min((isInText ? undefined : stringEnds.get(first)) ?? first, end);
    const subject = lines.lineAt(first).split(/[:#]/, 1).join().trim();
    return { rules, reason, line, column, first, last, subject, isInText };
  });
  return [...placed, ...inner.flat()];
}

/** The lexer takes any text, a chart's template too. */
function* tokensOf({ text, start }: Region): Iterable<Token> {
  let offset = start;
  let header: Pick<Token, 'type' | 'opening'> | undefined;
  let isScalar = false;
  for (const source of new Lexer().lex(text)) {
    const type: string | null = isScalar ? 'text' : CST.tokenType(source);
    isScalar = type === 'scalar';
    // These stand for no text.
    if (isScalar || type === 'doc-mode' || type === 'flow-error-end') continue;
    if (type === 'comment') yield { type, source, offset, opening: offset };
    if (type?.endsWith('quoted-scalar')) yield { type: 'string', source, offset, opening: offset };
    if (type === 'block-scalar-header') header = { type: source[0] === '|' ? 'literal' : 'string', opening: offset };
    if (type === 'text' && header) yield { ...header, source, offset };
    if (type === 'text') header = undefined;
    offset += source.length;
  }
}

/** `values` are those that Git finds for the trailer in this message, each on one line. */
export function ignoreTrailersIn(message: string, values: readonly string[]): IgnoreTrailer[] {
  const meant = [...message.split('\n').entries()].filter(([, text]) => MEANT_TRAILER.test(text));
  const isSpelt = (text: string): boolean => text.split(':')[0]?.trimEnd().toLowerCase() === TRAILER.toLowerCase();
  // Git's are in the last paragraph.
  const remaining = [...values];
  const trailers = meant.toReversed().map(([index, text]) => {
    const value = isSpelt(text) ? remaining.pop() : '';
    const [, rules = '', reason = ''] = /^([^\s,]+(?:\s*,\s*[^\s,]+)*)(.*)$/.exec(value?.trim() ?? '') ?? [];
    return { ...markOf(rules, reason), line: index + 1, column: 1, isMisplaced: value === undefined };
  });
  return trailers.reverse();
}

function markOf(list: string, rest: string): Pick<IgnoreMark, 'rules' | 'reason'> {
  const rules = [...new Set(list.split(',').map((rule) => rule.trim()))];
  const reason = rest.replace(/^[\s:-]+/, '').trim();
  return reason !== '' && rules.every((rule) => RULE_ID.test(rule)) ? { rules, reason } : MALFORMED;
}
