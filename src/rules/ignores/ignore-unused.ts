import type { Ignore } from '../../model/ignore.js';
import type { IgnoreRule, KnownRules } from '../../model/rule.js';
import { TRAILER } from '../../syntax/ignore-marks.js';
import { nearest } from '../../syntax/nearest.js';

const SYNTAX = { comment: '# fluxgate: ignore[RULE] REASON', trailer: `${TRAILER}: RULE REASON` };

export const ignoreUnused: IgnoreRule = {
  id: 'ignore-unused',
  summary: 'An ignore comment, a trailer or an exemption that is malformed or accepts nothing',
  severity: 'warn',
  needs: 'ignore',
  *check({ form, rules, idle }, known) {
    if (form === 'exemption') {
      yield 'this exemption matches no object of any cluster; correct it, or remove it';
    } else if (form === 'misplaced-trailer') {
      yield `Git does not take this line for a trailer; move "${SYNTAX.trailer}" to a last paragraph of trailers alone`;
    } else if (rules.length === 0) {
      yield `this ${form} is malformed, and accepts nothing; write "${SYNTAX[form]}"`;
    } else {
      for (const id of rules) yield* faultsInName(id, form, known);
      for (const id of idle) yield `${id} finds nothing here; remove the comment, or move it to the finding's line`;
    }
  },
};

function* faultsInName(id: string, form: Ignore['form'], { builtIn, custom }: KnownRules): Iterable<string> {
  const rule = builtIn.get(id);
  if (custom.has(id)) {
    yield `${id} is a custom rule, which no ${form} lifts; add an exemption to the policy`;
  } else if (!rule) {
    const meant = nearest(id, [...builtIn.keys()]);
    yield `there is no rule "${id}"; ${meant ? `write "${meant}"` : '`fluxgate rules` lists them'}`;
  } else if (form === 'trailer' && rule.needs !== 'change') {
    yield `a trailer accepts only a rule on changes; write "# fluxgate: ignore[${id}] REASON" on the finding's line`;
  }
}
