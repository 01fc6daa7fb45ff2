import { isDeepStrictEqual } from 'node:util';
import {
  BUILT_FROM,
  PINNED_VALUES,
  POST_RENDER_STRATEGY,
  POST_RENDERERS_DIGEST,
  POST_RENDERERS_SEEN,
} from '../flux/annotations.js';
import { annotationOf } from '../flux/metadata.js';
import type { ClusterView } from '../model/cluster-view.js';
import { decision } from '../model/decision.js';
import type { Draft } from '../model/draft.js';
import type { Stamp, StampInput } from '../model/stamp.js';
import { type Debt, debtOf, givenUpDebtOf, recordDebtAsLabel } from '../stamps/upgrades/debt.js';
import { annotationsFit, lastingStateOf, noRoom } from './annotation-room.js';
import { runStamp, type StampRun } from './run-stamp.js';

const UNREADABLE: ClusterView = { get: () => Promise.reject(new Error('the annotations are full')) };

// While its old value stands, the stamp finds the change again once there is room.
const COMPARED_WITH = [POST_RENDERERS_DIGEST, POST_RENDERERS_SEEN, POST_RENDER_STRATEGY, BUILT_FROM];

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
  const debt = forgottenDebt(input, run.draft, held);
  if (debt) held.apply(recordDebtAsLabel(debt));

  const isLost = (key: string): boolean =>
    annotationOf(request.oldObject, key) !== undefined &&
    run.draft.annotation(key) !== annotationOf(object, key) &&
    held.annotation(key) === undefined;
  const losesState = lastingStateOf(request.kind).some(isLost);
  // An edit is owed its upgrade also without a baseline.
  if (run.decision.isBaseline && !losesState) return { ...run, draft: held };

  // A new spec must not run on the values of the old one.
  const takesValues = annotationOf(request.oldObject, PINNED_VALUES) !== undefined && !!run.decision.snapshots?.length;
  const finding = noRoom(stamp.id, losesState || takesValues ? 'deny' : 'warn');
  const findings = [...run.findings, finding];
  return { ...run, decision: decision('failed', finding.message), draft: held, findings, losesState };
}

/** The debt in the run that did not fit, if nothing that is held would bring it back. */
function forgottenDebt({ object, request }: StampInput, wanted: Draft, held: Draft): Debt | undefined {
  const debt = anyDebtOf(wanted.object);
  const wasOwed = anyDebtOf(object) ?? anyDebtOf(request.oldObject);
  if (wasOwed && !anyDebtOf(held.object)) return debt;
  if (isDeepStrictEqual(debt, anyDebtOf(object))) return undefined;

  const moved = COMPARED_WITH.filter((key) => wanted.annotation(key) !== annotationOf(object, key));
  const leavesNoTrace = moved.length > 0 && moved.every((key) => held.annotation(key) === undefined);
  return leavesNoTrace ? debt : undefined;
}

function anyDebtOf(release: unknown): Debt | undefined {
  return debtOf(release) ?? givenUpDebtOf(release);
}
