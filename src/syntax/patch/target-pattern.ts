import { RE2JS, RE2JSSyntaxException } from 're2js';
import { memoize } from '../memoize.js';
import { withExactClassNames } from '../unicode-classes.js';

// Names, dots and ".*", with alternatives: nearly every real pattern, and valid without compiling.
const SURELY_VALID = /^(?:[\w/:|-]|\.\*?|\((?:[\w/:|-]|\.\*?)*\))*$/;
const MAX_PATTERN_LENGTH = 4096;

// Costs are in the time that one character of a patch may take to read, as measured for re2js.
const COST_PER_PATTERN = 300;
const COST_PER_INSTRUCTION = 30;
const COST_PER_UNICODE_CLASS = 4000;
const COST_PER_FOLDED_RANGE = 40_000;
export const MAX_PATTERN_COST = 400_000;

const isSurelyValid = (pattern: string): boolean => pattern.length <= MAX_PATTERN_LENGTH && SURELY_VALID.test(pattern);

/** An upper estimate of what compiling takes, which for a short pattern can be seconds. */
export function compileCost(pattern: string): number {
  if (isSurelyValid(pattern)) return pattern.length;
  if (pattern.length > MAX_PATTERN_LENGTH) return Infinity;

  let repeated = 0;
  for (const { 1: least, 2: most, index } of pattern.matchAll(/\{(\d+)(?:,(\d*))?\}/g)) {
    const count = Math.min(Math.max(Number(least), Number(most ?? 0)), 1000);
    repeated += pattern.charAt(index - 1) === ')' ? (index + repeated) * count : count;
  }
  const classes = pattern.match(/\\p/gi)?.length ?? 0;
  const foldedRanges = /\(\?[a-zU]*i/.test(pattern) ? (pattern.match(/-(?:\\x\{|[^ -~])/g)?.length ?? 0) : 0;
  return (
    COST_PER_PATTERN +
    (pattern.length + repeated) * COST_PER_INSTRUCTION +
    classes * COST_PER_UNICODE_CLASS +
    foldedRanges * COST_PER_FOLDED_RANGE
  );
}

const errorIn = memoize((expression) => {
  const error = syntaxErrorIn(withExactClassNames(expression));
  // Go allows a repeated group name. re2js stops at one, so the rest is unknown.
  return error?.includes('duplicate') ? undefined : error;
});

/** Why re2js cannot compile the expression. */
export function syntaxErrorIn(expression: string): string | undefined {
  try {
    RE2JS.compile(expression);
    return undefined;
  } catch (error) {
    if (error instanceof RE2JSSyntaxException) return error.getDescription();
    throw error;
  }
}

// kustomize pastes the pattern into these without escaping it, so "a)|(b" is a valid target.
const anchored = (pattern: string): string => `^(?:${pattern})$`;
const IMAGE_SUFFIX = '(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$';

/** Why Go cannot compile a target's group, version, kind, name or namespace. Check the cost first. */
export function targetPatternError(pattern: string): string | undefined {
  return isSurelyValid(pattern) ? undefined : errorIn(anchored(pattern));
}

export function imagePatternError(name: string): string | undefined {
  return isSurelyValid(name) ? undefined : errorIn(`^${name}${IMAGE_SUFFIX}`);
}

export interface Matcher {
  matches(text: string): boolean;
  /** For each character of the text. */
  readonly steps: number;
}

/** Undefined where the pattern does not compile. */
export function targetMatcher(pattern: string): Matcher | undefined {
  if (/^[\w-]*$/.test(pattern)) return { matches: (text) => text === pattern, steps: 0 };
  try {
    const compiled = RE2JS.compile(anchored(pattern));
    return { matches: (text) => compiled.matcher(text).find(), steps: compiled.programSize() };
  } catch (error) {
    if (error instanceof RE2JSSyntaxException) return undefined;
    throw error;
  }
}

/** The alternatives of a pattern that is only names, such as `Deployment|StatefulSet`; dots count as letters. */
export function literalsOf(pattern: string): string[] | undefined {
  const names = pattern.startsWith('(') && pattern.endsWith(')') ? pattern.slice(1, -1) : pattern;
  if (!/^[\w./:|, -]+$/.test(names)) return undefined;
  return names.includes('|') ? names.split('|') : [names];
}
