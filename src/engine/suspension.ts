import { SUSPENSION } from '../flux/annotations.js';
import { stateOf } from '../flux/metadata.js';
import type { Fault, Finding } from '../model/finding.js';
import { shortHash } from '../syntax/digest.js';
import { listAt, objectAt } from '../syntax/json.js';
import { append } from '../syntax/lists.js';
import { identityOf } from './old-faults.js';

// Suspending is the emergency brake, so it passes whatever else the write edits. A fault that comes in with it would
// then count as old for ever. So it is deferred: recorded in the object, and refused when the object is resumed.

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

/** Of the stored object's faults under one rule, those that it had before it was suspended. */
export function withoutDeferred(oldFaults: readonly Fault[], rule: string, oldObject: unknown): Fault[] {
  const hashes = [...listAt(objectAt(stateOf(oldObject, SUSPENSION), 'deferred'), rule)];
  if (hashes.includes(ALL)) return [];
  return oldFaults.filter((fault) => {
    const position = hashes.indexOf(hashOf(fault));
    if (position !== -1) hashes.splice(position, 1);
    return position === -1;
  });
}

function hashOf(fault: Fault): string {
  return shortHash(identityOf(fault));
}
