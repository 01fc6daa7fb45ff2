import { isDeepStrictEqual } from 'node:util';
import { helmRevision } from '../../flux/history.js';
import { type ReleaseTarget, releaseTargetOf } from '../../flux/release-target.js';
import { type Decision, decision, type Edit } from '../../model/decision.js';
import type { StampInput } from '../../model/stamp.js';
import type { JsonObject } from '../../syntax/json.js';
import { type Cause, owe } from './debt.js';
import { forceFirstAttempt } from './reconcile-request.js';

/** Records a debt and asks Flux for the upgrade in the same write. `why` completes "because". */
export function requestUpgrade(input: StampInput, cause: Cause, why: string): Decision {
  const debt = owe(input, cause);
  if (movesRelease(input)) return decision('waiting', `${why}; Flux installs the release anew, with that change`, debt);
  // One token for all the causes of one write, so that a reset among them is honoured.
  const edits = [...debt, ...forceFirstAttempt(input.request, 'change')];
  return upgradeRequested(`an upgrade is requested because ${why}`, edits);
}

export function upgradeRequested(reason: string, edits: readonly Edit[]): Decision {
  return { ...decision('requested', reason, edits), event: 'UpgradeRequested' };
}

/** Flux uninstalls a release whose name or namespaces change. */
function movesRelease({ object, request }: StampInput): boolean {
  if (helmRevision(request.oldObject) === undefined) return false;
  const targetOf = (release: JsonObject = {}): ReleaseTarget =>
    releaseTargetOf({ ...release, metadata: { name: request.name, namespace: request.namespace } });
  return !isDeepStrictEqual(targetOf(object), targetOf(request.oldObject));
}
