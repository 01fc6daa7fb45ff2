import type { CelFunc } from '@bufbuild/cel';
import { RE2JS } from 're2js';
import { memoize } from '../memoize.js';
import { compileCost } from '../patch/target-pattern.js';
import { charge, chargeCharacters, chargeOnce } from './cost.js';
import { cel } from './library.js';

export const PATTERN_FUNCTIONS = ['matches', 'find', 'findAll'];

// A compiled pattern is far larger than its text, and an object may bring patterns of its own.
const compiled = memoize((pattern) => RE2JS.compile(pattern), { characters: 10_000 });

// Kubernetes charges a quarter for each character of the pattern. Instructions also count what `{100}` repeats.
const COST_PER_INSTRUCTION = 0.25;

const costOfCompiling = memoize(compileCost, { characters: 10_000 });

function prepare(pattern: string): RE2JS {
  chargeOnce(pattern, () => costOfCompiling(pattern));
  return compiled(pattern);
}

function chargeSearch(program: RE2JS, characters: number): void {
  chargeCharacters((characters + 1) * program.programSize() * COST_PER_INSTRUCTION);
}

function matches(text: string, pattern: string): boolean {
  const program = prepare(pattern);
  chargeSearch(program, text.length);
  return program.test(text);
}

function findAll(text: string, pattern: string, limit: number): string[] {
  const program = prepare(pattern);
  const matcher = program.matcher(text);
  const found: string[] = [];
  let end = 0;
  while (found.length !== limit) {
    // Each search may read to the end of the text.
    chargeSearch(program, text.length - end);
    if (!matcher.find()) break;
    charge(1);
    // Go skips an empty match that touches the one before.
    const touches = found.length > 0 && matcher.end() === end;
    if (!touches) found.push(matcher.group() ?? '');
    end = matcher.end();
  }
  return found;
}

/** RE2, whose time is linear in the text. */
export function patternFunctions(): CelFunc[] {
  const { celFunc, celMethod, listType, CelScalar } = cel();
  const { BOOL, DYN, INT, STRING } = CelScalar;
  return [
    celFunc('matches', [STRING, STRING], BOOL, matches),
    celMethod('matches', STRING, [STRING], BOOL, function (pattern) {
      return matches(this, pattern);
    }),
    celMethod('find', STRING, [STRING], STRING, function (pattern) {
      return findAll(this, pattern, 1)[0] ?? '';
    }),
    celMethod('findAll', STRING, [STRING], listType(DYN), function (pattern) {
      return findAll(this, pattern, -1);
    }),
    celMethod('findAll', STRING, [STRING, INT], listType(DYN), function (pattern, limit) {
      return findAll(this, pattern, Number(limit));
    }),
  ];
}
