import { kindOf } from '../flux/kinds.js';
import { isDeleting, nameOf, namespaceOf } from '../flux/metadata.js';
import type { Build, BuildFault } from '../model/build.js';
import type { ClusterChange } from '../model/change.js';
import type { FileFault, SourceFile, Tree } from '../model/file.js';
import { type Fault, type Finding, isDenial, type Level, type Verdict } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { isResuming, type ReviewRequest, withoutSuspending } from '../model/request.js';
import { type Need, needOf, type ObjectRule, type RelatedRule, type Rule } from '../model/rule.js';
import { type RelatedSubject, Subject, type Surroundings } from '../model/subject.js';
import { isObject, type Json } from '../syntax/json.js';
import { excuseOldFaults } from './old-faults.js';
import { withoutDeferred } from './suspension.js';

export interface RuleOptions extends Surroundings {
  /** Which rules to run; by default those that need only the object. */
  readonly needs?: readonly Need[];
}

// Far more than anyone reads, and it bounds the work and the answer for an object made of faults.
const MAX_FAULTS_PER_RULE = 1000;

/** The rules on one object. Only new faults are denied. */
export function judgeObject(request: ReviewRequest, policy: Policy, options: RuleOptions = {}): Verdict {
  const { needs = ['object'] } = options;
  if (needs.length === 0 || isDeleting(request.oldObject)) return { findings: [], failures: [] };
  const subject = new Subject(withoutSuspending(request), options);

  return runGuarded(policy.rules, (rule) => {
    if (!('kinds' in rule) || !rule.kinds.includes(request.kind) || !needs.includes(needOf(rule))) return [];
    const level = policy.levelOf(rule, request);
    if (level === 'off') return [];
    const findings = findingsOf(rule, faultsOf(rule, subject), () => level);
    if (!subject.old || !findings.some(isDenial)) return findings;

    const oldFaults = bounded(faultsOf(rule, subject.old));
    const excused = isResuming(request) ? withoutDeferred(oldFaults, rule.id, request.oldObject) : oldFaults;
    return excuseOldFaults(findings, excused);
  });
}

/** The rules on a file's text. */
export function judgeFile(file: SourceFile, tree: Tree, policy: Policy): Verdict<FileFault> {
  return runGuarded(policy.rules, (rule) => {
    if (rule.needs !== 'file') return [];
    return findingsOf(rule, rule.check(file, tree), ({ manifest }) => levelFor(manifest?.value, rule, policy));
  });
}

/** The rules on a cluster's build and, given the change that leads to it, those on the change. */
export function judgeBuild(build: Build, policy: Policy, change?: ClusterChange): Verdict<BuildFault> {
  return runGuarded(policy.rules, (rule) => {
    const levelOf = ({ object }: BuildFault): Level => levelFor(object?.value, rule, policy);
    if (rule.needs === 'build') return findingsOf(rule, rule.check(build), levelOf);
    if (rule.needs === 'change' && change) return findingsOf(rule, rule.check(change), levelOf);
    return [];
  });
}

/** A rule that throws decides nothing, and the others still run. */
function runGuarded<Of extends Fault>(rules: readonly Rule[], run: (rule: Rule) => Finding<Of>[]): Verdict<Of> {
  const verdict: Verdict<Of> = { findings: [], failures: [] };
  for (const rule of rules) {
    try {
      for (const finding of run(rule)) verdict.findings.push(finding);
    } catch (error) {
      verdict.failures.push({ id: rule.id, error });
    }
  }
  return verdict;
}

function faultsOf(rule: ObjectRule | RelatedRule, subject: Subject): Iterable<Fault> {
  const needsRelated = rule.needs === 'related' || rule.needs === 'data';
  if (needsRelated && !subject.related) throw new Error('the related objects were not gathered');
  return rule.check(subject as RelatedSubject);
}

function findingsOf<Of extends Fault>(rule: Rule, faults: Iterable<Of>, levelOf: (fault: Of) => Level): Finding<Of>[] {
  const findings: Finding<Of>[] = [];
  for (const fault of bounded(faults)) {
    const level = levelOf(fault);
    if (level !== 'off') findings.push({ ...fault, rule: rule.id, severity: fault.doubtful ? 'warn' : level });
  }
  return findings;
}

function bounded<Of>(faults: Iterable<Of>): Of[] {
  const taken: Of[] = [];
  for (const fault of faults) {
    taken.push(fault);
    if (taken.length === MAX_FAULTS_PER_RULE) break;
  }
  return taken;
}

/** The object may be of any kind, or none. */
function levelFor(value: Json | undefined, rule: Rule, policy: Policy): Level {
  const object = isObject(value) ? value : {};
  return policy.levelOf(rule, { kind: kindOf(object), namespace: namespaceOf(object), name: nameOf(object), object });
}
