import { annotationOf, isSuspended } from '../flux/metadata.js';
import type { ClusterView } from '../model/cluster-view.js';
import { Draft } from '../model/draft.js';
import type { Fault, Finding, Severity } from '../model/finding.js';
import type { Policy } from '../model/policy.js';
import type { ReviewRequest } from '../model/request.js';
import type { Stamp } from '../model/stamp.js';
import type { JsonObject } from '../syntax/json.js';
import { annotationsFit, OPT_IN_STATE } from './annotation-room.js';
import type { Verdict } from './validate.js';

export interface StampInputs {
  readonly request: ReviewRequest;
  readonly policy: Policy;
  readonly cluster: ClusterView | undefined;
}

/** One stamp's work, which the caller may still discard. */
export interface StampRun extends Verdict {
  readonly draft: Draft;
  readonly snapshots: JsonObject[];
}

const ANNOTATIONS = ['metadata', 'annotations'];
const UNREADABLE: ClusterView = { get: () => Promise.reject(new Error('the annotations are full')) };

/** `object` holds the work of the stamps that ran before. */
export async function runStamp(stamp: Stamp, inputs: StampInputs, object: JsonObject): Promise<StampRun> {
  const { request } = inputs;
  const run: StampRun = { draft: new Draft(object), snapshots: [], findings: [], failures: [] };
  const report = (severity: Severity, fault: Fault): void => {
    run.findings.push({ ...fault, severity, rule: stamp.id });
  };
  try {
    await stamp.apply({ ...inputs, draft: run.draft, snapshots: run.snapshots, report });
  } catch (error) {
    // The draft is still kept: a stamp carries its old state over before it reads anything.
    run.failures.push({ id: stamp.id, error });
    if (stamp.optedIn?.(request.object))
      report(request.oldObject && isSuspended(request.object) ? 'warn' : 'deny', cannotHonour(error));
  }
  return run;
}

/**
 * In place of a run whose annotations do not fit. Nothing new is stamped, and what was stamped before is held, which
 * is what every stamp does on a user's write while the cluster cannot be read.
 */
export async function leaveOut(
  stamp: Stamp,
  inputs: StampInputs,
  object: JsonObject,
  run: StampRun,
): Promise<StampRun> {
  const request = { ...inputs.request, fieldManager: undefined };
  const cluster = inputs.cluster && UNREADABLE;
  const { draft } = await runStamp(stamp, { request, policy: inputs.policy, cluster }, object);

  // No annotation moves: a new digest without its request for an upgrade would hide the change for good.
  const asStored = draft.withAnnotationsOf(request.oldObject);
  const held = annotationsFit(asStored.object) ? asStored : draft.withAnnotationsOf(object);

  const isLost = (key: string): boolean =>
    annotationOf(request.oldObject, key) !== undefined &&
    run.draft.annotation(key) !== annotationOf(object, key) &&
    held.annotation(key) === undefined;
  const finding = noRoom(stamp.id, OPT_IN_STATE.some(isLost) ? 'deny' : 'warn');
  return { ...run, draft: held, snapshots: [], findings: [...run.findings, finding] };
}

export function noRoom(rule: string, severity: Severity): Finding {
  const outcome = severity === 'deny' ? 'there is no room for what this opt-in holds' : 'this stamp is left out';
  const wayOut = 'shorten one, or apply server-side, which needs no copy of the object in an annotation';
  return { rule, severity, field: ANNOTATIONS, message: `annotations may hold 256 KiB, so ${outcome}; ${wayOut}` };
}

function cannotHonour(error: unknown): Fault {
  const cause = error instanceof Error ? error.message : String(error);
  return { field: ANNOTATIONS, message: `the opt-in cannot be honoured: ${cause}` };
}
