import type { Kind } from '../flux/kinds.js';
import { isDeleting } from '../flux/metadata.js';
import type { Bounds } from '../model/bounds.js';
import { type Fault, type Finding, isDenial, type Verdict } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { type ReviewRequest, withoutSuspending } from '../model/request.js';
import { type Need, needOf, type ObjectRule, type RelatedRule, type Rule } from '../model/rule.js';
import { type RelatedSubject, Subject, type Surroundings } from '../model/subject.js';
import { oncePerKey } from '../syntax/memoize.js';
import { asWritten } from './as-written.js';
import { findingsOf, runGuarded } from './findings.js';
import { excuseOldFaults } from './old-faults.js';
import { excusable } from './suspension.js';

export interface RuleOptions extends Surroundings {
  /** Which rules to run; by default those that need only the object. */
  readonly needs?: readonly Need[];
}

type SubjectRule = ObjectRule | RelatedRule;

const selections = oncePerKey<SubjectRule[]>();

// Far more than anyone reads, and it bounds the answer for an object made of faults.
const MAX_FINDINGS_PER_RULE = 1000;

/** The rules on one object. Only new faults are denied. */
export function judgeObject(request: ReviewRequest, policy: Policy, options: RuleOptions = {}): Verdict {
  const { needs = ['object'] } = options;
  if (needs.length === 0 || isDeleting(request.oldObject)) return { findings: [], failures: [] };
  const subject = new Subject(asWritten(withoutSuspending(request)), options);

  return runGuarded(rulesFor(policy, request.kind, needs), (rule) => {
    const level = policy.levelOf(rule, request);
    if (level === 'off') return [];
    let findings = findingsOf(rule, faultsOf(rule, subject), () => level);
    if (findings.length === 0 && !subject.bounds.hasNewlyReached()) return findings;
    if (subject.old && findings.some(isDenial)) {
      const oldFaults = [...faultsOf(rule, subject.old)];
      findings = excuseOldFaults(findings, excusable(oldFaults, rule.id, request));
    }
    const listed = withinCap(findings, subject.bounds);
    return [...findingsOf(rule, subject.bounds.newlyReached(), () => 'warn'), ...listed];
  });
}

function rulesFor({ rules }: Policy, kind: Kind, needs: readonly Need[]): SubjectRule[] {
  const applies = (rule: Rule): rule is SubjectRule =>
    'kinds' in rule && rule.kinds.includes(kind) && needs.includes(needOf(rule));
  return selections(rules, `${kind} ${needs.join()}`, () => rules.filter(applies));
}

function faultsOf(rule: SubjectRule, subject: Subject): Iterable<Fault> {
  const needsRelated = rule.needs === 'related' || rule.needs === 'data';
  if (needsRelated && !subject.related) throw new Error('the related objects were not gathered');
  return rule.check(subject as RelatedSubject);
}

/** The denials come first, so that no number of old faults hides a new one. */
function withinCap(findings: Finding[], bounds: Bounds): Finding[] {
  if (findings.length <= bounds.capOf(MAX_FINDINGS_PER_RULE)) return findings;
  const ordered = [...findings.filter(isDenial), ...findings.filter((finding) => !isDenial(finding))];
  bounds.note(['spec'], `${MAX_FINDINGS_PER_RULE} findings of a rule`);
  return ordered.slice(0, MAX_FINDINGS_PER_RULE);
}
