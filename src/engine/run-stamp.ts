import { DECISIONS } from '../flux/annotations.js';
import { annotationOf, isSuspended } from '../flux/metadata.js';
import { type Decision, decision } from '../model/decision.js';
import { Draft, editableAt } from '../model/draft.js';
import type { Failure, Verdict } from '../model/finding.js';
import type { ReviewRequest } from '../model/request.js';
import type { Stamp, StampInput } from '../model/stamp.js';
import { forgetDecision, recordDecision } from './decision-record.js';

/** One stamp's decision, applied to a draft that the caller may still discard. */
export interface StampRun extends Verdict {
  readonly decision: Decision;
  readonly draft: Draft;
  /** The annotations have no room for something stored that cannot be made again. */
  readonly losesState?: boolean;
}

const ANNOTATIONS = ['metadata', 'annotations'];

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
