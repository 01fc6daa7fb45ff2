import { DECISIONS, SUSPENSION } from '../flux/annotations.js';
import { annotationOf, isDeleting, isSuspended } from '../flux/metadata.js';
import type { ClusterView } from '../model/cluster-view.js';
import { annotate, type Decision, type Edit } from '../model/decision.js';
import { Draft, type PatchOperation } from '../model/draft.js';
import { type Finding, isDenial, type Verdict } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import { isSuspending, type ReviewRequest } from '../model/request.js';
import { asStored, type Stamp } from '../model/stamp.js';
import type { JsonObject } from '../syntax/json.js';
import { annotationsFit, makeRoom, noRoom, OPT_IN_STATE, takeRoom } from './annotation-room.js';
import { leaveOut } from './leave-out.js';
import { judgeObject } from './run-rules.js';
import { runStamp } from './run-stamp.js';
import { stamps } from './stamps.js';
import { formatSuspension } from './suspension.js';

export interface StampDecision extends Decision {
  readonly stamp: string;
  /** Whether the stamp changed the written object, be it only to put back what was stored. */
  readonly changed: boolean;
  readonly losesState?: boolean;
}

export interface Stamping extends Verdict {
  /** The object with the patch applied. To store it, send the patch: this copy has JavaScript's numbers. */
  readonly object: JsonObject;
  readonly patch: readonly PatchOperation[];
  readonly decisions: StampDecision[];
  /** For the caller to store before it lets the write through. */
  readonly snapshots: JsonObject[];
}

export function unstamped({ object }: ReviewRequest): Stamping {
  return { object, patch: [], decisions: [], snapshots: [], findings: [], failures: [] };
}

/** Asks each stamp in turn for its decision, and applies those that refuse nothing. */
export async function stampObject(request: ReviewRequest, policy: Policy, cluster?: ClusterView): Promise<Stamping> {
  if (isDeleting(request.oldObject)) return unstamped(request);
  const stamping = await runStamps(request, policy, cluster, makeRoom(request.object));
  const crowdedOut = stamping.decisions.find(({ losesState }) => losesState);
  if (!crowdedOut || !alwaysPasses(request, policy)) return stamping;

  const { draft, findings } = takeRoom(request, crowdedOut.stamp);
  const second = await runStamps(request, policy, cluster, draft);
  return { ...second, findings: [...findings, ...second.findings] };
}

/** Without `room`, the API server refuses the object whatever is done here. */
async function runStamps(
  request: ReviewRequest,
  policy: Policy,
  cluster: ClusterView | undefined,
  room: Draft | undefined,
): Promise<Stamping> {
  const stamping = unstamped(request);
  const overflows = (draft: Draft): boolean =>
    room !== undefined && draft.patch.length > 0 && !annotationsFit(draft.object);
  const first = room ?? new Draft(request.object);
  const drafts = [first];
  const latest = (): JsonObject => (drafts.at(-1) ?? first).object;
  const keepIfItFits = (edits: readonly Edit[]): boolean => {
    const draft = new Draft(latest());
    draft.apply(edits);
    if (!overflows(draft)) drafts.push(draft);
    return drafts.at(-1) === draft;
  };
  keepIfItFits(asStored(request, DECISIONS));

  const active = stamps.filter((stamp) => stamp.kinds.includes(request.kind) && !isSwitchedOff(stamp, policy));
  if (cluster) for (const stamp of active) stamp.readAhead?.(request, policy, cluster);

  for (const stamp of active) {
    const input = { request, policy, cluster, object: latest() };
    const attempt = await runStamp(stamp, input);
    const run = overflows(attempt.draft) ? await leaveOut(stamp, input, attempt) : attempt;
    const findings = alwaysPasses(request, policy) ? run.findings.map(asWarning) : run.findings;
    const refused = findings.some(isDenial);
    const changed = !refused && run.draft.patch.length > 0;
    stamping.findings.push(...findings);
    stamping.failures.push(...run.failures);
    stamping.decisions.push({ stamp: stamp.id, changed, losesState: run.losesState, ...run.decision });
    if (!refused) stamping.snapshots.push(...(run.decision.snapshots ?? []));
    if (changed) drafts.push(run.draft);
  }

  const suspension = annotate(SUSPENSION, suspensionRecord({ ...request, object: latest() }, policy));
  if (!keepIfItFits([suspension])) stamping.findings.push(noRoom('suspension', 'warn'));

  const { object, patch } = Draft.combine(request.object, drafts);
  return { ...stamping, object, patch };
}

/** Such a write is stored whatever a stamp says, so discarding the stamp's edits would undo what it holds. */
function alwaysPasses(request: ReviewRequest, policy: Policy): boolean {
  return policy.audit || isSuspending(request);
}

function isSwitchedOff({ switches }: Stamp, policy: Policy): boolean {
  return switches?.every((name) => !policy.stamps[name]) ?? false;
}

function asWarning(finding: Finding): Finding {
  return { ...finding, severity: 'warn' };
}

/** Set by the write that suspends, and gone with the one that resumes. */
function suspensionRecord(request: ReviewRequest, policy: Policy): string | undefined {
  const { object, oldObject } = request;
  if (!isSuspended(object)) return undefined;
  if (isSuspended(oldObject)) return annotationOf(oldObject, SUSPENSION);

  const deferred = isSuspending(request) ? judgeObject(request, policy).findings.filter(isDenial) : [];
  // Even an empty record tells the chart's webhook that the opt-in came through the suspension whole.
  const holdsValues = OPT_IN_STATE.some((key) => annotationOf(object, key) !== undefined);
  return deferred.length > 0 || holdsValues ? formatSuspension(deferred) : undefined;
}
