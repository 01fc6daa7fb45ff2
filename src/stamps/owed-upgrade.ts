import { UPGRADE_OWED } from '../flux/annotations.js';
import { isSuspended } from '../flux/metadata.js';
import {
  hasCondition,
  hasPendingRequest,
  helmRevision,
  isBusy,
  isReady,
  isUpgrading,
  latestSnapshot,
} from '../flux/status.js';
import { isOwnWrite } from '../review/request.js';
import { listAt, numberAt } from '../syntax/json.js';
import { forceUpgrade, keepTokens } from './reconcile-request.js';
import { carryOver, type Stamp, type StampContext, stateOf } from './stamp.js';

const CAUSES = ['post-renderers', 'includes'] as const;
export type Cause = (typeof CAUSES)[number];

export interface Debt {
  readonly causes: readonly Cause[];
  /** The last Helm revision that was begun before the stamp. */
  readonly after: number;
  /** How often the request was made again. */
  readonly retries: number;
}

export function debtOf(release: unknown): Debt | undefined {
  const state = stateOf(release, UPGRADE_OWED);
  const after = numberAt(state, 'after');
  if (after === undefined) return undefined;
  const causes = CAUSES.filter((cause) => listAt(state, 'causes').includes(cause));
  return { causes, after, retries: numberAt(state, 'retries') ?? 0 };
}

/** An upgrade that failed counts: it was made, and retrying it is Flux's business. */
function isPaid({ after }: Debt, release: unknown): boolean {
  const revision = helmRevision(release);
  if (revision === undefined) return false;
  // Numbers went back, so the release was installed anew.
  if (revision < after - 1) return true;
  // Only from 1.5 does the history name the action.
  const rolledBack = latestSnapshot(release)?.action === 'rollback' || hasCondition(release, 'Remediated');
  return revision > after + (rolledBack ? 1 : 0);
}

function record({ draft }: StampContext, debt: Debt | undefined): void {
  draft.annotate(UPGRADE_OWED, debt && JSON.stringify(debt));
}

/** Records that the release needs an upgrade begun after this write, unless the one now running will do. */
export function owe(context: StampContext, cause: Cause, { runningUpgradePays = false } = {}): void {
  const { oldObject } = context.request;
  const earlier = debtOf(context.draft.object);
  const unpaid = earlier && !isPaid(earlier, oldObject) ? earlier : undefined;
  const running = isUpgrading(oldObject) && !runningUpgradePays ? 1 : 0;
  record(context, {
    causes: CAUSES.filter((known) => known === cause || unpaid?.causes.includes(known)),
    after: Math.max((helmRevision(oldObject) ?? 0) + running, unpaid?.after ?? 0),
    retries: 0,
  });
}

/** For a change that was undone before Flux acted on it. */
export function forgive(context: StampContext, cause: Cause): void {
  const debt = debtOf(context.draft.object);
  const causes = debt?.causes.filter((other) => other !== cause) ?? [];
  record(context, debt && causes.length > 0 ? { ...debt, causes } : undefined);
}

/** Flux drops a force request in many ordinary states, so only the history closes a debt. */
export const owedUpgrade: Stamp = {
  id: 'owed-upgrade',
  kinds: ['HelmRelease'],
  switches: ['postRenderers', 'includes'],
  apply(context) {
    const { request } = context;
    const release = request.oldObject;
    carryOver(context, UPGRADE_OWED);
    keepTokens(context);

    const debt = debtOf(release);
    if (!debt || !isOwnWrite(request) || isSuspended(release)) return;
    if (isPaid(debt, release)) return record(context, undefined);
    if (!isReady(release) || isBusy(release) || hasPendingRequest(release)) return;
    record(context, { ...debt, retries: debt.retries + 1 });
    forceUpgrade(context, `retry ${debt.retries + 1}`);
  },
};
