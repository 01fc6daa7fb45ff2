import { RE2JS, RE2JSSyntaxException } from 're2js';
import { fieldOf, isSet } from '../../flux/view.js';
import { asImagePolicy } from '../../flux/views/image-policy.js';
import type { ObjectRule } from '../../model/rule.js';
import { memoize } from '../../syntax/memoize.js';
import { nearest } from '../../syntax/nearest.js';
import { compileCost, MAX_PATTERN_COST } from '../../syntax/patch/target-pattern.js';
import { settled } from '../unfinished.js';

// As in Go's Regexp.Expand: `$$` is a dollar, and a name without braces is as long as it can be.
const REFERENCE = /\$\$|\$\{([\p{L}\p{Nd}_]+)\}|\$([\p{L}\p{Nd}_]+)/gu;

/** The names and numbers of its groups, or undefined when it does not compile. */
const groupsOf = memoize((pattern) => {
  try {
    const compiled = RE2JS.compile(pattern);
    const numbers = Array.from({ length: compiled.groupCount() + 1 }, (_, number) => String(number));
    return [...Object.keys(compiled.namedGroups()), ...numbers];
  } catch (error) {
    if (error instanceof RE2JSSyntaxException) return undefined;
    throw error;
  }
});

export const tagFilterExtract: ObjectRule = {
  id: 'tag-filter-extract',
  summary: "An ImagePolicy's extract names no group of its pattern",
  severity: 'deny',
  kinds: ['ImagePolicy'],
  *check(subject) {
    const { filterTags, policy } = asImagePolicy(subject.object).spec;
    const extract = settled(subject, filterTags.extract);
    const pattern = settled(subject, filterTags.pattern);
    if (!extract || pattern === undefined || compileCost(pattern) > MAX_PATTERN_COST) return;
    const groups = groupsOf(pattern);
    if (!groups) return;

    const names = [...extract.matchAll(REFERENCE)].flatMap(([, braced, bare]) => braced ?? bare ?? []);
    const unknown = names.find((name) => !groups.includes(name));
    if (names.length > 0 && unknown === undefined) return;

    // An unknown group gives the empty text. That is no version and no number, but the alphabet can order it.
    const isEmpty = extract.replace(REFERENCE, '') === '' && !names.some((name) => groups.includes(name));
    const mustParse = isSet(policy.semver) || (isSet(policy.numerical) && !isSet(policy.alphabetical));
    const problem =
      unknown === undefined ? 'this names no group, so all tags rank alike' : `the pattern has no group "${unknown}"`;
    yield {
      field: fieldOf(filterTags, 'extract'),
      message: `${problem}; ${adviceOn(unknown ?? extract, groups)}`,
      evidence: extract,
      doubtful: !(isEmpty && mustParse),
    };
  },
};

function adviceOn(name: string, groups: readonly string[]): string {
  const [first] = groups.filter((group) => group !== '0');
  if (first === undefined) return 'put the part to rank by in parentheses, and write "$1"';
  const start = groups.find((group) => group !== name && name.startsWith(group));
  return start
    ? `write "\${${start}}${name.slice(start.length)}"`
    : `write "$${
        nearest(
          name,
          groups.filter((group) => /\D/.test(group)),
        ) ?? first
      }"`;
}
