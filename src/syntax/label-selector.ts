import { memoize } from './memoize.js';

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

const TOKEN = /==|!=|[=!(),<>]|[^=!(),<> \t\r\n]+/g;
const SYMBOL = /^[=!(),<>]/;
const NAME = /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const MAX_PREFIX_LENGTH = 253;
const MAX_INT64 = 2n ** 63n - 1n;
const COMPARISONS = ['=', '==', '!=', '>', '<'];

const isWord = (token: string | undefined): token is string => token !== undefined && !SYMBOL.test(token);
const shown = (token: string | undefined): string =>
  token === undefined ? 'the end' : JSON.stringify(token.slice(0, 80));

type Selector = Requirement[] | { error: string };

/** Kubernetes' label selector, as kustomize reads it for annotations too. An error says what to write instead. */
export const parseSelector = memoize(parse, { characters: 100_000 });

function parse(text: string): Selector {
  // Go's lexer takes a NUL for the end of a word or of the text.
  if (text.includes('\0')) return [{ key: text, operator: 'exists', values: [] }];
  const tokens = (text.match(TOKEN) ?? []).reverse();
  const requirements: Requirement[] = [];
  while (tokens.length > 0) {
    const requirement = takeRequirement(tokens);
    if (typeof requirement === 'string') return { error: requirement };
    requirements.push(requirement);

    const next = tokens.pop();
    if (next === undefined) break;
    if (requirement.operator === '!' && next !== ',')
      return { error: '! goes before a bare key only; write key!=value' };
    if (next !== ',') return { error: `expected a comma before ${shown(next)}; write a=b,c=d` };
    if (tokens.length === 0) return { error: 'the selector ends in a comma; remove it' };
  }
  return requirements;
}

/** Takes tokens from the end of the list. */
function takeRequirement(tokens: string[]): Requirement | string {
  const negated = tokens.at(-1) === '!';
  if (negated) tokens.pop();
  const key = tokens.pop();
  if (!isWord(key)) return `expected a key, found ${shown(key)}; write key=value`;
  if (!isKey(key)) {
    return `${shown(key)} is not a label key; write ${key.includes(':') ? 'key=value, not key: value' : 'name or prefix/name, without quotes or patterns'}`;
  }
  if (negated) return { key, operator: '!', values: [] };
  if ((tokens.at(-1) ?? ',') === ',') return { key, operator: 'exists', values: [] };

  const operator = tokens.pop() ?? '';
  let values: string[] | string =
    `expected =, !=, in or notin after the key, found ${shown(operator)}; write key=value`;
  if (operator === 'in' || operator === 'notin') values = takeSet(tokens, operator);
  else if (COMPARISONS.includes(operator)) values = takeValue(tokens, operator);
  if (typeof values === 'string') return values;

  const wrong = values.find((value) => value !== '' && !NAME.test(value));
  if (wrong === undefined) return { key, operator, values };
  return `${shown(wrong)} cannot be selected; a value has up to 63 letters, digits and -_. inside, without quotes or patterns`;
}

function isKey(key: string): boolean {
  const slash = key.indexOf('/');
  if (!NAME.test(key.slice(slash + 1))) return false;
  if (slash === -1) return true;
  if (slash > MAX_PREFIX_LENGTH) return false;
  const labels = key.slice(0, slash).split('.');
  return labels.every((label) => DNS_LABEL.test(label));
}

function takeValue(tokens: string[], operator: string): string[] | string {
  const value = (tokens.at(-1) ?? ',') === ',' ? '' : tokens.pop();
  if (!isWord(value))
    return `expected a value after ${operator}, found ${shown(value)}; write key=value, or key in (a,b)`;
  const isInteger = /^\d{1,63}$/.test(value) && BigInt(value) <= MAX_INT64;
  return (operator === '>' || operator === '<') && !isInteger
    ? `${operator} compares whole numbers; write key${operator}2`
    : [value];
}

function takeSet(tokens: string[], operator: string): string[] | string {
  const malformed = `${operator} takes values in parentheses, between commas; write key ${operator} (a,b)`;
  if (tokens.pop() !== '(') return malformed;
  const values: string[] = [];
  let commas = 0;
  for (let token = tokens.pop(); token !== ')'; token = tokens.pop()) {
    if (token === ',') {
      commas += 1;
    } else if (isWord(token) && (values.length === 0 || commas > 0)) {
      values.push(token);
      commas = 0;
    } else {
      return malformed;
    }
  }
  // Go takes commas two at a time, and then wants a value.
  if (commas > 0 && commas % 2 === 0) return malformed;
  return values.length > 0 && commas === 0 ? values : [...values, ''];
}
