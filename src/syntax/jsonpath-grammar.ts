import { failAt, type PathError } from './text-position.js';

export type JsonPathStep =
  | { readonly type: 'name'; readonly name: string }
  | { readonly type: 'index'; readonly index: number }
  | { readonly type: 'wildcard' }
  | { readonly type: 'filter'; readonly key: string; readonly equals: string };

export interface JsonPath {
  readonly text: string;
  /** What follows `$`. */
  readonly steps: readonly JsonPathStep[];
}

/** What was read, and the offset after it. */
type Read<T> = { readonly value: T; readonly end: number } | PathError;

// Ten times the longest path that a chart's values call for.
const MAX_LENGTH = 1024;

const NAME = /[\p{L}\p{N}_-]+/uy;
const DIGITS = /\d+/y;
const SPACES = / */y;
const FILTER_FORM = "[?(@.name=='x')]";

export function parseJsonPath(text: string): JsonPath | PathError {
  if (text.length > MAX_LENGTH) return failAt(MAX_LENGTH, `a path may have at most ${MAX_LENGTH} characters`);
  if (!text.startsWith('$')) return failAt(0, explainStart(text));

  const steps: JsonPathStep[] = [];
  for (let at = 1; at < text.length;) {
    const step = readStep(text, at);
    if ('error' in step) return step;
    steps.push(step.value);
    at = step.end;
  }
  return { text, steps };
}

function explainStart(text: string): string {
  if (text.trim() === '') return 'the path is empty; write one such as $.spec.values.image.tag';
  if (/^\s/.test(text)) return 'the path starts with white space; remove it';
  if (text.startsWith('{')) return 'braces belong to kubectl templates; remove them and start with "$."';
  return `a path starts with "$"; put "${/^[.[]/.test(text) ? '$' : '$.'}" in front`;
}

function readStep(text: string, at: number): Read<JsonPathStep> {
  if (text[at] === '.') return readDottedName(text, at + 1);
  if (text[at] !== '[') return failAt(at, explainStray(text, at));

  const step = readSelector(text, at + 1);
  if ('error' in step) return step;
  if (text[step.end] === ']') return { value: step.value, end: step.end + 1 };
  if (text[step.end] === ',') return failAt(step.end, 'unions are not supported; write one path for each field');
  if (text[step.end] === ':') return failAt(step.end, 'slices are not supported; write one index or [*]');
  return failAt(step.end, 'the bracket is not closed; add "]"');
}

function readDottedName(text: string, at: number): Read<JsonPathStep> {
  const name = take(NAME, text, at);
  if (name) return { value: { type: 'name', name }, end: at + name.length };
  if (at === text.length) return failAt(at - 1, 'the path ends in a dot; remove it or add a name');
  if (text[at] === '.') return failAt(at, 'recursive descent ("..") is not supported; name every key, with one dot');
  if (text[at] === '[') return failAt(at - 1, 'a bracket follows a dot; remove the dot');
  if (text[at] === '*') return failAt(at, '".*" is not supported; write [*]');
  return failAt(at, explainStray(text, at));
}

function explainStray(text: string, at: number): string {
  const character = String.fromCodePoint(text.codePointAt(at) ?? 0);
  if (text.slice(at).trim() === '') return 'the path ends in white space; remove it';
  if (character === ']') return '"]" has no "["; remove it or open the bracket';
  if (/[$\]]/.test(text.charAt(at - 1)) && take(NAME, text, at)) return 'a name follows without a dot; add "."';
  return `${JSON.stringify(character)} cannot stand in a plain name; remove it or quote the name, as in ['a.b/c']`;
}

function readSelector(text: string, at: number): Read<JsonPathStep> {
  if (text[at] === '*') return { value: { type: 'wildcard' }, end: at + 1 };
  if (text[at] === '?') return readFilter(text, at);
  if (isQuote(text[at])) {
    const name = readQuoted(text, at);
    if ('error' in name) return name;
    if (name.value === '') return failAt(at, 'the quoted name is empty; write the key between the quotes');
    return { value: { type: 'name', name: name.value }, end: name.end };
  }

  const digits = take(DIGITS, text, at);
  if (!digits || take(NAME, text, at) !== digits) return failAt(at, explainSelector(text.slice(at)));
  if (/^0\d/.test(digits)) return failAt(at, 'an index has no leading zero; remove it');
  if (!Number.isSafeInteger(Number(digits))) return failAt(at, 'the index is too large for any list');
  return { value: { type: 'index', index: Number(digits) }, end: at + digits.length };
}

function explainSelector(rest: string): string {
  if (/^-\d/.test(rest)) return `negative indexes are not supported; count from 0 or pick by name, ${FILTER_FORM}`;
  if (rest.startsWith(':')) return 'slices are not supported; write one index or [*]';
  if (rest.startsWith('(')) return `script expressions are not supported; write an index or ${FILTER_FORM}`;
  if (/^\s/.test(rest)) return 'white space follows the bracket; remove it';
  if (/^[\w.-]+=/.test(rest) || rest.startsWith('@')) return `a filter is written ${FILTER_FORM}`;
  if (take(NAME, rest, 0)) return "a name in brackets needs quotes; write ['name']";
  return `the brackets need an index, *, a quoted name or a filter, as in [0], [*], ['name'] or ${FILTER_FORM}`;
}

function readFilter(text: string, start: number): Read<JsonPathStep> {
  const skipSpaces = (at: number): number => at + take(SPACES, text, at).length;
  const malformed = (at: number, what: string): PathError => failAt(at, `${what}; write ${FILTER_FORM}`);

  if (text[start + 1] !== '(') return malformed(start + 1, 'a filter needs parentheses');
  let at = skipSpaces(start + 2);
  if (text[at] !== '@' || !/^(\.|\[['"])/.test(text.slice(at + 1))) return malformed(at, 'a filter starts with "@."');
  const key = readStep(text, at + 1);
  if ('error' in key) return key;

  at = skipSpaces(key.end);
  if (key.value.type !== 'name' || !/^==(?!=)/.test(text.slice(at))) {
    return malformed(at, 'a filter can only compare one key with "=="');
  }
  at = skipSpaces(at + 2);
  if (!isQuote(text[at])) return malformed(at, 'a filter compares with a quoted string');
  const equals = readQuoted(text, at);
  if ('error' in equals) return equals;

  at = skipSpaces(equals.end);
  if (text[at] !== ')') return malformed(at, 'a filter ends with ")" after its one comparison');
  return { value: { type: 'filter', key: key.value.name, equals: equals.value }, end: at + 1 };
}

function readQuoted(text: string, start: number): Read<string> {
  let value = '';
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === text[start]) return { value, end: at + 1 };
    if (text[at] === '\\') {
      at++;
      if (text[at] !== '\\' && !isQuote(text[at])) {
        return failAt(at - 1, 'a backslash escapes only a quote or a backslash; remove it');
      }
    }
    value += text.charAt(at);
  }
  return failAt(start, `the quote is not closed; add ${text.charAt(start)}`);
}

function isQuote(character: string | undefined): boolean {
  return character === "'" || character === '"';
}

function take(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}
