import { isDeleting } from '../flux/metadata.js';
import { type Fault, type Finding, isDenial } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest } from '../model/request.js';
import type { Related, Rule, Subject } from '../model/rule.js';
import { isResuming } from '../model/stamp.js';
import { identityOf } from './fault-identity.js';
import { isSuspending, withoutDeferred } from './suspension.js';

/** A rule or stamp that threw. It decides nothing; the caller logs and counts it. */
export interface Failure {
  readonly id: string;
  readonly error: unknown;
}

export interface Verdict {
  readonly findings: Finding[];
  readonly failures: Failure[];
}

export interface ValidateOptions {
  /** Which rules to run; by default those that need only the object. */
  readonly select?: (rule: Rule) => boolean;
  readonly related?: Related;
  readonly fromFile?: boolean;
}

// Far more than anyone reads, and it bounds the work and the answer for an object made of faults.
const MAX_FAULTS_PER_RULE = 1000;

const needsOnlyTheObject = (rule: Rule): boolean => rule.needs === undefined;

export function validate(request: ReviewRequest, policy: Policy, options: ValidateOptions = {}): Verdict {
  const verdict = runRules(request, policy, options);
  return isSuspending(request) ? { ...verdict, findings: verdict.findings.map(defer) } : verdict;
}

/** The faults for which the write would be refused if it did not suspend. */
export function newDenials(request: ReviewRequest, policy: Policy): Finding[] {
  return runRules(request, policy, {}).findings.filter(isDenial);
}

function defer(finding: Finding): Finding {
  if (!isDenial(finding)) return finding;
  return { ...finding, severity: 'warn', message: `${finding.message}; mend this before you resume` };
}

function runRules(request: ReviewRequest, policy: Policy, options: ValidateOptions): Verdict {
  const verdict: Verdict = { findings: [], failures: [] };
  if (isDeleting(request.oldObject)) return verdict;

  const { select = needsOnlyTheObject, related, fromFile } = options;
  const { kind, namespace, name, object, oldObject } = request;
  const subject: Subject = { kind, namespace, name, object, oldObject, related, fromFile };
  const oldSubject = oldObject && { ...subject, object: oldObject, oldObject: undefined };

  for (const rule of policy.rules) {
    if (!rule.kinds.includes(kind) || !select(rule)) continue;
    const level = policy.levelOf(rule, request);
    if (level === 'off') continue;
    try {
      const findings = faultsOf(rule, subject).map((fault): Finding => ({
        ...fault,
        rule: rule.id,
        severity: fault.doubtful ? 'warn' : level,
      }));
      const oldFaults = oldSubject && findings.some(isDenial) ? faultsOf(rule, oldSubject) : [];
      const excused = isResuming(request) ? withoutDeferred(oldFaults, rule.id, oldObject) : oldFaults;
      verdict.findings.push(...excuse(findings, excused));
    } catch (error) {
      verdict.failures.push({ id: rule.id, error });
    }
  }
  return verdict;
}

function faultsOf(rule: Rule, subject: Subject): Fault[] {
  const faults: Fault[] = [];
  for (const fault of rule.check(subject)) {
    if (faults.push(fault) === MAX_FAULTS_PER_RULE) break;
  }
  return faults;
}

/** Turns faults that the old object had into warnings. Each old fault excuses one, so a second copy is new. */
function excuse(findings: Finding[], oldFaults: Fault[]): Finding[] {
  if (oldFaults.length === 0) return findings;
  const remaining = new Map<string, number>();
  for (const key of oldFaults.map(identityOf)) remaining.set(key, (remaining.get(key) ?? 0) + 1);

  return findings.map((finding) => {
    const key = identityOf(finding);
    const count = remaining.get(key) ?? 0;
    if (count === 0) return finding;
    remaining.set(key, count - 1);
    return { ...finding, severity: 'warn' };
  });
}
