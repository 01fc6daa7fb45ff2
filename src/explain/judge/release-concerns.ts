import { recordedDecisionsOf } from '../../engine/decision-record.js';
import { UPGRADE_FAILED } from '../../flux/annotations.js';
import { annotationOf, isSuspended } from '../../flux/metadata.js';
import { hasPendingRequest } from '../../flux/status.js';
import { type Cause, debtOf, givenUpDebtOf } from '../../stamps/upgrades/debt.js';
import { GIVEN_UP, owedUpgrade } from '../../stamps/upgrades/owed-upgrade.js';
import type { JsonObject } from '../../syntax/json.js';
import type { Link } from './chain.js';
import { flux, refreshValues } from './commands.js';
import type { Concern } from './concern.js';
import type { PinCheck } from './held-sources.js';
import { decisionOf } from './include-concerns.js';

const STAMP_OF: Record<Cause, string> = {
  'post-renderers': 'post-renderers',
  'post-render-strategy': 'post-render-strategy',
  includes: 'release-includes',
};

/** Flux may well say Ready: after the last rollback it takes the old content for current. */
export function givenUpUpgrade(release: Link): Concern | undefined {
  if (annotationOf(release.object, UPGRADE_FAILED) === undefined) return undefined;
  const causes = whyOwed(release.object, givenUpDebtOf(release.object)?.causes);
  const reason = GIVEN_UP.replace(/;.*/, '') + causes;
  return { state: 'failing', reason, command: flux('reconcile', release, '--reset') };
}

export function owedUpgradeOf(release: Link): Concern | undefined {
  const { object, rehearsal } = release;
  const debt = debtOf(rehearsal?.object);
  if (!rehearsal || !debt) return undefined;
  if (!debtOf(object)) {
    const reasons = rehearsal.due.filter(({ state }) => state !== 'current').map(({ reason }) => reason);
    return { state: 'upgrade-owed', reason: `a stamp is due: ${reasons.join('; ')}` };
  }
  const decided = decisionOf(rehearsal, owedUpgrade.id);
  const progress = decided?.state === 'requested' ? `a stamp is due: ${decided.reason}` : decided?.reason;
  // `flux reconcile` would overwrite a request that Flux has yet to see.
  const isStuck = decided?.state === 'requested' && !hasPendingRequest(object) && !isSuspended(object);
  const command = isStuck ? flux('reconcile', release, '--force') : undefined;
  return { state: 'upgrade-owed', reason: (progress ?? 'an upgrade is owed') + whyOwed(object, debt.causes), command };
}

export function pinConcerns(release: Link, { held, lost }: PinCheck): Concern[] {
  const command = refreshValues(release);
  const concerns = lost.map(({ kind, source, snapshot }): Concern => {
    return { state: 'failing', reason: `the snapshot ${snapshot} of ${kind} ${source} is gone`, command };
  });
  if (held.length === 0) return concerns;

  const sources = held.map(({ pin, source }) => `${pin.kind} ${pin.source} ${source ? 'has changed' : 'is deleted'}`);
  const why = decisionOf(release.rehearsal, 'pin-values');
  // The leader is about to take them.
  if (why?.state === 'recorded') return concerns;
  const reason = `${sources.join(', ')}, which is not deployed${why ? `: ${why.reason}` : ''}`;
  return [...concerns, { state: 'values-held', reason, command }];
}

/** In the words of the stamps that asked for the upgrade. A release stamped by 0.1 has only their names. */
function whyOwed(release: JsonObject | undefined, causes: readonly Cause[] = []): string {
  const recorded = recordedDecisionsOf(release);
  const lines = causes.map((cause) => {
    const message = recorded.get(STAMP_OF[cause])?.messages[0];
    return message?.replace(/^.*? because /, '') ?? `its ${cause} changed`;
  });
  return lines.length > 0 ? ` (${lines.join('; ')})` : '';
}
