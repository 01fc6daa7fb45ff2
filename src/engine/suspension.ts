import { SUSPENSION } from '../flux/annotations.js';
import { annotationOf, isSuspended, stateOf } from '../flux/metadata.js';
import { type Fault, type Finding, isDenial } from '../model/finding.js';
import { isSuspending, type ReviewRequest } from '../model/request.js';
import { shortHash } from '../syntax/digest.js';
import { type Json, listAt, objectAt } from '../syntax/json.js';
import { append } from '../syntax/lists.js';
import { asWritten } from './as-written.js';
import { identityOf } from './old-faults.js';
import { changesOnlySuspend } from './policy/authored.js';

// Suspending is the emergency brake, so a fault that comes in with it does not stop it. That fault would then count
// as old for ever. So it is deferred: recorded in the object, and refused when the object is resumed. What resuming
// could not refuse is refused at once: a fault that is not on the record, and one of the write itself.

// Beyond this many of one rule, all of that rule's faults are deferred, which keeps the record small.
const MAX_LISTED = 20;
const ALL = '*';

/** The annotation's value: by rule id, a hash for each fault. */
export function formatSuspension(deferred: readonly Finding[]): string {
  const byRule = new Map<string, string[]>();
  for (const finding of deferred) append(byRule, finding.rule, hashOf(finding));
  for (const [rule, hashes] of byRule) if (hashes.length > MAX_LISTED) byRule.set(rule, [ALL]);
  return JSON.stringify(byRule.size > 0 ? { deferred: Object.fromEntries(byRule) } : {});
}

/** Turns the denials that can wait until the object is resumed into warnings. The request's object is as stamped. */
export function deferFaults(findings: Finding[], request: ReviewRequest): Finding[] {
  if (!isSuspending(request) || !findings.some(isDenial)) return findings;
  const isOnlyTheBrake = changesOnlySuspend(asWritten(request));
  const record = recordOf(request.object);
  const canWait = (finding: Finding): boolean => !finding.isOfWrite && takeOff(finding, record.get(finding.rule));
  return findings.map((finding) => {
    if (!isDenial(finding)) return finding;
    const waits = isOnlyTheBrake || canWait(finding);
    const advice = waits ? 'mend this before you resume' : 'to suspend now, change nothing else';
    return { ...finding, severity: waits ? 'warn' : 'deny', message: `${finding.message}; ${advice}` };
  });
}

/** Of the stored object's faults under one rule, those that excuse this write's. */
export function excusable(oldFaults: Fault[], rule: string, { object, oldObject }: ReviewRequest): Fault[] {
  const keepsRecord = isSuspended(object) && annotationOf(object, SUSPENSION) === annotationOf(oldObject, SUSPENSION);
  if (!isSuspended(oldObject) || keepsRecord) return oldFaults;
  const hashes = recordOf(oldObject).get(rule);
  if (!hashes) return oldFaults;
  // A fault of the write need not have the same hash once the object is stored.
  return oldFaults.filter((fault) => !fault.isOfWrite && !takeOff(fault, hashes));
}

function recordOf(object: unknown): Map<string, Json[]> {
  const deferred = objectAt(stateOf(object, SUSPENSION), 'deferred') ?? {};
  return new Map(Object.keys(deferred).map((rule) => [rule, [...listAt(deferred, rule)]]));
}

/** Whether the fault is among the hashes. Each stands for one fault, so it is then removed. */
function takeOff(fault: Fault, hashes: Json[] = []): boolean {
  if (hashes.includes(ALL)) return true;
  const position = hashes.indexOf(hashOf(fault));
  if (position !== -1) hashes.splice(position, 1);
  return position !== -1;
}

function hashOf(fault: Fault): string {
  return shortHash(identityOf(fault));
}
