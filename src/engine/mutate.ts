import { SUSPENSION } from '../flux/annotations.js';
import { annotationOf, isDeleting, isSuspended } from '../flux/metadata.js';
import type { ClusterView } from '../model/cluster-view.js';
import { Draft, type PatchOperation } from '../model/draft.js';
import { type Finding, isDenial } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest } from '../model/request.js';
import type { Stamp } from '../model/stamp.js';
import type { JsonObject } from '../syntax/json.js';
import { annotationsFit, makeRoom, OPT_IN_STATE } from './annotation-room.js';
import { leaveOut, noRoom, runStamp } from './run-stamp.js';
import { stamps } from './stamps.js';
import { formatSuspension, isSuspending } from './suspension.js';
import { newDenials, type Verdict } from './validate.js';

export interface Mutation extends Verdict {
  /** The object with the patch applied. To store it, send the patch: this copy has JavaScript's numbers. */
  readonly object: JsonObject;
  readonly patch: PatchOperation[];
  /** The ids of the stamps that changed something. */
  readonly stamped: string[];
  /** For the caller to store before it lets the write through. */
  readonly snapshots: JsonObject[];
}

/** Without a cluster, stamps that need one keep what the old object had, and an opt-in gets a warning. */
export async function mutate(request: ReviewRequest, policy: Policy, cluster?: ClusterView): Promise<Mutation> {
  const mutation: Mutation = {
    object: request.object,
    patch: [],
    stamped: [],
    snapshots: [],
    findings: [],
    failures: [],
  };
  if (isDeleting(request.oldObject)) return mutation;

  // Without room, the API server refuses the object whatever is done here.
  const room = makeRoom(request.object);
  const drafts = [room ?? new Draft(request.object)];
  const latest = (): JsonObject => drafts.at(-1)?.object ?? request.object;
  const overflows = (draft: Draft): boolean =>
    room !== undefined && draft.patch.length > 0 && !annotationsFit(draft.object);
  // Such a write is stored whatever a stamp says, so discarding the stamp's work would undo what it holds.
  const alwaysPasses = policy.audit || isSuspending(request);

  const isSwitchedOff = (stamp: Stamp): boolean => stamp.switches?.every((name) => !policy.stamps[name]) ?? false;
  const active = stamps.filter((stamp) => stamp.kinds.includes(request.kind) && !isSwitchedOff(stamp));
  if (cluster) for (const stamp of active) stamp.readAhead?.(request, policy, cluster);

  const inputs = { request, policy, cluster };
  for (const stamp of active) {
    const attempt = await runStamp(stamp, inputs, latest());
    const run = overflows(attempt.draft) ? await leaveOut(stamp, inputs, latest(), attempt) : attempt;
    const findings = alwaysPasses ? run.findings.map(asWarning) : run.findings;
    mutation.findings.push(...findings);
    mutation.failures.push(...run.failures);
    if (findings.some(isDenial)) continue;
    mutation.snapshots.push(...run.snapshots);
    if (run.draft.patch.length === 0) continue;
    drafts.push(run.draft);
    mutation.stamped.push(stamp.id);
  }

  const draft = new Draft(latest());
  draft.annotate(SUSPENSION, suspensionRecord({ ...request, object: latest() }, policy));
  if (overflows(draft)) mutation.findings.push(noRoom('suspension', 'warn'));
  else drafts.push(draft);

  const { object, patch } = Draft.combine(request.object, drafts);
  return { ...mutation, object, patch };
}

function asWarning(finding: Finding): Finding {
  return { ...finding, severity: 'warn' };
}

/** Set by the write that suspends, and gone with the one that resumes. */
function suspensionRecord(request: ReviewRequest, policy: Policy): string | undefined {
  const { object, oldObject } = request;
  if (!isSuspended(object)) return undefined;
  if (isSuspended(oldObject)) return annotationOf(oldObject, SUSPENSION);

  const deferred = isSuspending(request) ? newDenials(request, policy) : [];
  // Even an empty record tells the chart's webhook that the opt-in came through the suspension whole.
  const holdsValues = OPT_IN_STATE.some((key) => annotationOf(object, key) !== undefined);
  return deferred.length > 0 || holdsValues ? formatSuspension(deferred) : undefined;
}
