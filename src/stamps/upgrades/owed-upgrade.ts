import { helmRevision, upgradeRetries } from '../../flux/history.js';
import { isSuspended } from '../../flux/metadata.js';
import { conditionOf, generationOf, hasCondition, hasPendingRequest, isBusy } from '../../flux/status.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type Decision, decision } from '../../model/decision.js';
import { isOwnWrite, type ReviewRequest } from '../../model/request.js';
import type { Stamp } from '../../model/stamp.js';
import { shortHash } from '../../syntax/digest.js';
import { type Debt, debtOf, givenUpDebtOf, outcomeOf, presentRevision, recordDebt, storedDebt } from './debt.js';
import { droppedTokens, forceFirstAttempt, forceUpgrade } from './reconcile-request.js';
import { upgradeRequested } from './request-upgrade.js';

// Flux drops any request that it meets in these states.
export const WAITS_FOR = new Map([
  ['DependencyNotReady', 'a dependency'],
  ['SourceNotReady', 'its chart'],
]);

export const GIVEN_UP =
  'the upgrade failed as often as the release allows, so its change is not deployed; ' +
  'fix the cause, then commit again or run `flux reconcile helmrelease --reset`';

/**
 * Follows a debt until its change is deployed, or has failed as often as Flux would try an ordinary change. Flux drops
 * a force request in many states, and takes a rolled-back release for current, so only the history can tell.
 */
export const owedUpgrade: Stamp = {
  id: 'owed-upgrade',
  kinds: ['HelmRelease'],
  switches: ['postRenderers', 'includes'],
  restore: (input) => [...storedDebt(input.request), ...droppedTokens(input)],
  decide({ request }) {
    const release = request.oldObject;
    const open = debtOf(release);
    const debt = open ?? givenUpDebtOf(release);
    if (!debt) return decision('unused', 'no upgrade is owed');
    if (!isOwnWrite(request)) return decision('kept', 'an upgrade is owed');
    if (isSuspended(release)) return decision('waiting', 'an upgrade is owed, but the release is suspended');
    if (outcomeOf(debt, release) === 'deployed') {
      return decision('current', `revision ${helmRevision(release)} deployed the change`, recordDebt({}));
    }
    return open ? followUp(request, open) : reconsider(request, debt);
  },
};

function followUp(request: ReviewRequest, debt: Debt): Decision {
  const release = request.oldObject;
  const obstacle = whatFluxIsDoing(release);
  if (obstacle) return decision('waiting', `an upgrade is owed, and ${obstacle}`);

  switch (outcomeOf(debt, release)) {
    case 'untried':
      return askAgain(request, debt);
    case 'rolled-back':
      return retry(request, debt);
    case 'failed':
      // Flux retries a failed release itself, so one that is idle has no retry left.
      return giveUp(release, debt);
    default:
      return decision('waiting', `revision ${helmRevision(release)} holds the change, and is not finished`);
  }
}

/** Undefined when Flux is idle, which a stalled release is too. */
export function whatFluxIsDoing(release: unknown): string | undefined {
  if (hasPendingRequest(release)) return 'Flux has yet to see the request';
  if (hasCondition(release, 'Stalled') && !isBusy(release)) return undefined;
  const ready = conditionOf(release, 'Ready');
  const awaited = WAITS_FOR.get(ready?.reason ?? '');
  if (awaited) return `the release waits for ${awaited}`;
  if (isBusy(release) || !ready || ready.status === 'Unknown') return 'Flux is at work on the release';
  return undefined;
}

function askAgain(request: ReviewRequest, debt: Debt): Decision {
  const retries = debt.retries + 1;
  const force = debt.failures ? forceUpgrade : forceFirstAttempt;
  return upgradeRequested(`no upgrade came of the last request, so this is number ${retries + 1}`, [
    ...recordDebt({ open: { ...debt, retries } }),
    ...force(request, `retry ${retries}`),
  ]);
}

function retry(request: ReviewRequest, debt: Debt): Decision {
  const release = request.oldObject;
  // Flux's count also holds the attempts that it made unasked.
  const failures = Math.max((debt.failures ?? 0) + 1, asRelease(release).status.upgradeFailures ?? 0);
  if (failures > upgradeRetries(release)) return giveUp(release, { ...debt, failures });
  return upgradeRequested(`the upgrade was rolled back, so this is attempt ${failures + 1}`, [
    ...recordDebt({ open: { ...debt, ...presentRevision(release), retries: 0, failures } }),
    ...forceUpgrade(request, `failure ${failures}`),
  ]);
}

function giveUp(release: unknown, debt: Debt): Decision {
  const givenUp = { ...debt, ...presentRevision(release), reset: lastReset(release) };
  return { ...decision('failed', GIVEN_UP, recordDebt({ givenUp })), event: 'UpgradeGivenUp' };
}

/** Flux tries an ordinary change again after any edit of the release, and after `flux reconcile --reset`. */
function reconsider(request: ReviewRequest, debt: Debt): Decision {
  const release = request.oldObject;
  if (debt.reset === lastReset(release)) return decision('failed', GIVEN_UP);
  const reopened = { ...debt, retries: 0, failures: undefined, reset: undefined };
  return decision('recorded', 'its failures were reset, so the upgrade is owed again', recordDebt({ open: reopened }));
}

function lastReset(release: unknown): string {
  return shortHash(generationOf(release), asRelease(release).status.lastHandledResetAt);
}
