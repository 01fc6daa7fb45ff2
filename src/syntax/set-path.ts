import type { FieldPath } from './json.js';
import { failAt, type PathError } from './text-position.js';

// Helm's own limits, in pkg/strvals.
const MAX_INDEX = 65_536;
const MAX_NESTING = 30;
// Helm does not count indexes, but Flux takes no targetPath over 250 characters.
const MAX_STEPS = 250;

const KEY = /(?:\\.|[^\\.[=,])*/suy;
const INDEX = /\[\+?(\d+)\]/y;

/**
 * Reads the part before `=` of Helm's `--set`, which is how Flux reads a `targetPath`.
 * It is an error when Helm fails, and also when Helm drops the value or puts other text there.
 */
export function parseSetPath(text: string): FieldPath | PathError {
  const steps: (string | number)[] = [];
  let nesting = 0;
  for (let at = 0; ; at++) {
    KEY.lastIndex = at;
    const key = KEY.exec(text)?.[0] ?? '';
    at += key.length;
    if (text[at] === '\\') return failAt(at, 'the path ends in a backslash; remove it');
    if (key === '') return explainMissingKey(text, at);
    steps.push(key.replace(/\\(.)/gsu, '$1'));

    while (text[at] === '[') {
      INDEX.lastIndex = at;
      const [bracket, digits] = INDEX.exec(text) ?? [];
      if (!bracket) return failAt(at, explainIndex(text.slice(at + 1)));
      if (Number(digits) > MAX_INDEX) return failAt(at + 1, `Helm takes no index above ${MAX_INDEX}; lower it`);
      if (steps.length >= MAX_STEPS) return failAt(at, `the path has over ${MAX_STEPS} steps; shorten it`);
      steps.push(Number(digits));
      at += bracket.length;
    }

    if (at === text.length) return steps;
    if (text[at] !== '.') return failAt(at, explainStray(text.charAt(at)));
    if (typeof steps.at(-1) === 'string' && ++nesting > MAX_NESTING) {
      return failAt(at, `Helm takes at most ${MAX_NESTING} nested keys; shorten the path`);
    }
  }
}

function explainMissingKey(text: string, at: number): PathError {
  if (text[at] === '=' || text[at] === ',') return failAt(at, explainStray(text.charAt(at)));
  if (at === 0) return failAt(0, `the path starts without a key; ${text[0] === '.' ? 'remove the dot' : 'add one'}`);
  if (at === text.length) return failAt(at - 1, 'the path ends in a dot; remove it or add a key');
  if (text[at] === '[') return failAt(at - 1, 'an index follows a dot; remove the dot');
  return failAt(at, 'two dots leave an empty key; remove one');
}

function explainIndex(rest: string): string {
  if (!rest.includes(']')) return 'the bracket is not closed; add "]"';
  if (/^['"]/.test(rest)) return 'Helm has no quoted keys; write the key after a dot, and its own dots as "\\."';
  return 'an index is a number from 0; write one such as [0]';
}

function explainStray(character: string): string {
  if (character === '=') return '"=" ends the path; write the path alone, and the value in the ConfigMap or Secret';
  if (character === ',') return '"," ends the path; write one valuesFrom entry for each path';
  return 'a key follows an index without a dot; add "."';
}
