import { builtInRules } from '../../engine/rules.js';
import type { Ignore } from '../../model/ignore.js';
import { MASKED } from '../../model/masking.js';
import type { Policy } from '../../model/policy.js';
import type { KnownRules, Rule } from '../../model/rule.js';
import { ignoreUnused } from '../../rules/ignores/ignore-unused.js';
import type { IgnoreComment, IgnoreMark } from '../../syntax/ignore-marks.js';
import type { FileFinding, Place } from '../report.js';

type At = Pick<Place, 'file' | 'line' | 'column'>;

/** Keeps track of what the comments and trailers of one run accept. They lift only built-in rules. */
export class Ledger {
  private readonly known: KnownRules;
  private readonly used = new Map<IgnoreMark, Set<string>>();

  constructor(private readonly policy: Policy) {
    // A custom rule may have taken a built-in one's id.
    const builtIn = new Map(policy.rules.filter((rule) => builtInRules.includes(rule)).map((rule) => [rule.id, rule]));
    const custom = new Set(policy.rules.map(({ id }) => id).filter((id) => !builtIn.has(id)));
    this.known = { builtIn, custom };
  }

  /** `comments` are those of the finding's file. */
  commentFor(
    { rule, line }: Pick<FileFinding, 'rule' | 'line'>,
    comments: readonly IgnoreComment[],
  ): IgnoreMark | undefined {
    const around = comments.filter(({ first, last }) => first <= line && line <= last);
    return this.known.builtIn.has(rule) ? this.use(around, rule) : undefined;
  }

  trailerFor({ rule }: Pick<FileFinding, 'rule'>, trailers: readonly IgnoreMark[]): IgnoreMark | undefined {
    return this.known.builtIn.get(rule)?.needs === 'change' ? this.use(trailers, rule) : undefined;
  }

  isUsed(mark: IgnoreMark): boolean {
    return this.used.has(mark);
  }

  /** The built-in rules that it names, and has accepted no finding of so far. */
  unusedRulesOf(comment: IgnoreComment): Rule[] {
    const unused = comment.rules.filter((id) => id !== ignoreUnused.id && !this.used.get(comment)?.has(id));
    return unused.flatMap((id) => this.known.builtIn.get(id) ?? []);
  }

  /** For one in a Secret's data, where any other name is a part of that data. */
  withKnownRules(comment: IgnoreComment): IgnoreComment {
    const { builtIn, custom } = this.known;
    return { ...comment, rules: comment.rules.map((id) => (builtIn.has(id) || custom.has(id) ? id : MASKED)) };
  }

  /** The findings of `ignore-unused`. They have no excerpt, since the line may hold a Secret's value. */
  review(ignore: Ignore, at: At): FileFinding[] {
    const nobody = { kind: '', namespace: '', name: '' };
    const severity = this.policy.levelOf(ignoreUnused, { namespace: '', name: '', object: {} });
    if (severity === 'off' || !this.known.builtIn.has(ignoreUnused.id)) return [];
    const { file, line, column } = at;
    const messages = [...ignoreUnused.check(ignore, this.known)];
    return messages.map((message) => ({
      rule: ignoreUnused.id,
      severity,
      message,
      file,
      line,
      column,
      ...nobody,
      field: '',
    }));
  }

  /** One that also names `ignore-unused` may be idle, as one is that only another command needs. */
  reviewComment(comment: IgnoreComment, file: string, idle: readonly Rule[]): FileFinding[] {
    const { rules, isInText } = comment;
    if (isInText) return [];
    const ids = rules.includes(ignoreUnused.id) ? [] : idle.map(({ id }) => id);
    return this.review({ form: 'comment', rules, idle: ids }, { ...comment, file });
  }

  private use(marks: readonly IgnoreMark[], rule: string): IgnoreMark | undefined {
    const naming = marks.filter(({ rules }) => rules.includes(rule));
    for (const mark of naming) this.used.set(mark, (this.used.get(mark) ?? new Set<string>()).add(rule));
    return naming[0];
  }
}
