import type { Fault } from '../../model/finding.js';
import type { ObjectRule } from '../../model/rule.js';
import { memoize } from '../../syntax/memoize.js';
import { syntaxErrorIn } from '../../syntax/patch/target-pattern.js';
import { parseSemverRange } from '../../syntax/semver-range.js';
import { withExactClassNames } from '../../syntax/unicode-classes.js';
import { mayBeSubstituted } from '../unfinished.js';
import { flux1AnnotationsOf } from './flux1-images.js';

// Real filters have a few dozen characters each. No longer one is compiled, and at admission no more in all.
const MAX_LENGTH = 4096;

export const flux1FilterSyntax: ObjectRule = {
  id: 'flux1-filter-syntax',
  summary: 'A Flux 1 tag filter does not compile, so it accepts every tag',
  severity: 'deny',
  kinds: ['Flux1HelmRelease'],
  *check(subject) {
    let length = 0;
    for (const { field, role, text } of flux1AnnotationsOf(subject)) {
      if (role !== 'filter' || mayBeSubstituted(subject, text)) continue;
      if (length + text.length > subject.bounds.capOf(MAX_LENGTH) && text.length <= MAX_LENGTH) {
        subject.bounds.note(['metadata', 'annotations'], `${MAX_LENGTH} characters of filters`);
        continue;
      }
      if (text.length <= MAX_LENGTH) length += text.length;
      const problem = problemWith(text);
      if (problem) yield { field, evidence: text, ...problem };
    }
  },
};

function problemWith(filter: string): Pick<Fault, 'message' | 'doubtful'> | undefined {
  if (filter.length > MAX_LENGTH)
    return {
      message: `the filter has over ${MAX_LENGTH} characters, so it is not checked; shorten it`,
      doubtful: true,
    };
  const [, type = 'glob', pattern = ''] = /^(?:(glob|semver|regexp?):)?(.*)$/s.exec(filter) ?? [];
  if (type === 'semver') {
    if (parseSemverRange(pattern, { lenient: true })) return undefined;
    return { message: 'the range does not compile, so Flux 1 accepts every version; write one such as "semver:~1.3"' };
  }
  if (type === 'glob') {
    if (/^[\w.*-]+$/.test(pattern)) return undefined;
    const message = 'this is read as a glob that no tag can match; use only "*", or start with "semver:" or "regexp:"';
    return { message, doubtful: true };
  }
  const error = regexError(pattern);
  if (!error) return undefined;
  if (!regexError(withExactClassNames(pattern))) {
    const message = 'a Flux 1 built before Go 1.25 cannot compile this; name the Unicode class exactly, as in "\\pL"';
    return { message, doubtful: true };
  }
  return { message: `the expression does not compile (${error}), so Flux 1 accepts every tag; ${adviceOn(pattern)}` };
}

function adviceOn(pattern: string): string {
  if (/\(\?<?[!=]/.test(pattern)) return 'Go has no lookaround, so match the tags that you want';
  return pattern.startsWith('*') ? 'write ".*" for "*", or use "glob:"' : 'write it in RE2 syntax';
}

const regexError = memoize((pattern) => syntaxErrorIn(cheapTwin(pattern)));

/** Large counts and case folding take seconds to compile, and change nothing about the syntax. */
function cheapTwin(pattern: string): string {
  return pattern
    .replace(/(?<!\\x)\{(1000|\d{1,3})(?:,(1000|\d{1,3})?)?\}/g, shrinkCount)
    .replace(/\(\?[imsU-]+[:)]/g, (flags) => flags.replaceAll('i', 'U'));
}

function shrinkCount(count: string, least: string, most: string | undefined): string {
  return Number(most ?? least) < Number(least) ? count : '{1}';
}
