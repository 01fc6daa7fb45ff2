import { DECISIONS } from '../flux/annotations.js';
import { annotationOf, isSuspended } from '../flux/metadata.js';
import type { ClusterView } from '../model/cluster-view.js';
import { type Decision, decision } from '../model/decision.js';
import { Draft, editableAt } from '../model/draft.js';
import type { Failure, Finding, Severity, Verdict } from '../model/finding.js';
import type { ReviewRequest } from '../model/request.js';
import type { Stamp, StampInput } from '../model/stamp.js';
import { annotationsFit, OPT_IN_STATE } from './annotation-room.js';
import { forgetDecision, recordDecision } from './decision-record.js';

/** One stamp's decision, applied to a draft that the caller may still discard. */
export interface StampRun extends Verdict {
  readonly decision: Decision;
  readonly draft: Draft;
}

const ANNOTATIONS = ['metadata', 'annotations'];
const UNREADABLE: ClusterView = { get: () => Promise.reject(new Error('the annotations are full')) };

export async function runStamp(stamp: Stamp, input: StampInput): Promise<StampRun> {
  const draft = new Draft(input.object);
  const failures: Failure[] = [];
  let decided: Decision;
  try {
    draft.apply(stamp.restore?.(input) ?? []);
    decided = await stamp.decide({ ...input, object: draft.object });
  } catch (error) {
    failures.push({ id: stamp.id, error });
    decided = undecided(stamp, input.request, error);
  }
  draft.apply(decided.edits);
  // Without a cluster there is no leader to read the record.
  if (decided.event && input.cluster) draft.apply([recordDecision(stamp.id, decided, draft.object, input.request)]);
  if (removesItself(decided, input.request)) draft.apply([forgetDecision(stamp.id, draft.object)]);
  const findings = (decided.faults ?? []).map((fault) => ({ ...fault, rule: stamp.id }));
  return { decision: decided, draft, findings, failures };
}

function removesItself({ state, edits, isBaseline }: Decision, { oldObject }: ReviewRequest): boolean {
  if (state !== 'unused' || isBaseline || annotationOf(oldObject, DECISIONS) === undefined) return false;
  return edits.some(({ field, value }) => editableAt(oldObject, ...field) !== value);
}

function undecided(stamp: Stamp, { object, oldObject }: ReviewRequest, error: unknown): Decision {
  const cause = error instanceof Error ? error.message : String(error);
  const failed = decision('failed', `it could not decide: ${cause}`);
  if (!stamp.optedIn?.(object)) return failed;
  // Flux does nothing with a suspended object.
  const severity = oldObject && isSuspended(object) ? 'warn' : 'deny';
  return { ...failed, faults: [{ field: ANNOTATIONS, message: `the opt-in cannot be honoured: ${cause}`, severity }] };
}

/**
 * In place of a run whose annotations do not fit. Nothing new is stamped, and what was stamped before is held, which
 * is what every stamp does on a user's write while the cluster cannot be read.
 */
export async function leaveOut(stamp: Stamp, input: StampInput, run: StampRun): Promise<StampRun> {
  const { object } = input;
  const request = { ...input.request, fieldManager: undefined };
  const { draft } = await runStamp(stamp, { ...input, request, cluster: input.cluster && UNREADABLE });

  // No annotation moves: a new digest without its request for an upgrade would hide the change for good.
  const unmoved = draft.withAnnotationsOf(request.oldObject);
  const held = annotationsFit(unmoved.object) ? unmoved : draft.withAnnotationsOf(object);

  const isLost = (key: string): boolean =>
    annotationOf(request.oldObject, key) !== undefined &&
    run.draft.annotation(key) !== annotationOf(object, key) &&
    held.annotation(key) === undefined;
  const finding = noRoom(stamp.id, OPT_IN_STATE.some(isLost) ? 'deny' : 'warn');
  return { ...run, decision: decision('failed', finding.message), draft: held, findings: [...run.findings, finding] };
}

export function noRoom(rule: string, severity: Severity): Finding {
  const outcome = severity === 'deny' ? 'there is no room for what this opt-in holds' : 'this stamp is left out';
  const wayOut = 'shorten one, or apply server-side, which needs no copy of the object in an annotation';
  return { rule, severity, field: ANNOTATIONS, message: `annotations may hold 256 KiB, so ${outcome}; ${wayOut}` };
}
