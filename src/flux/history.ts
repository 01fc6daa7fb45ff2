import { parseGoDuration } from '../syntax/go-duration.js';
import { conditionOf, hasCondition } from './status.js';
import { shape, text } from './view.js';
import { asRelease, type HistoryEntry } from './views/helm-release.js';

// What a HelmRelease's status says about Helm's revisions.

// How long helm-controller may take to store the status once Helm has finished.
const STATUS_DELAY_MS = 10_000;

const asTestHook = shape({ phase: text }).view;

/** Newest first. Flux keeps the entries back to the last one that it could roll back to. */
function historyOf(release: unknown): HistoryEntry[] {
  return asRelease(release).status.history.toSorted((one, other) => (other.version ?? 0) - (one.version ?? 0));
}

export function newestEntry(release: unknown): HistoryEntry | undefined {
  return historyOf(release)[0];
}

/** Undefined before the first install. Controllers older than 0.37 keep no history, only the number. */
export function helmRevision(release: unknown): number | undefined {
  return newestEntry(release)?.version ?? asRelease(release).status.lastReleaseRevision;
}

/** An install or upgrade is running, and its revision is not in the history yet. */
export function isUpgrading(release: unknown): boolean {
  // A release that stalls again after waiting for a dependency is left as "Progressing".
  if (hasCondition(release, 'Stalled')) return false;
  if (newestEntry(release)?.status?.startsWith('pending-')) return false;
  const ready = conditionOf(release, 'Ready');
  return ready?.status === 'Unknown' && ready.reason === 'Progressing';
}

/**
 * Flux's last upgrade failed before Helm stored a revision, as when the chart does not render. From 1.5 the next
 * reconcile finds chart and values as deployed and reports success, so all that tells is when it said so: later than
 * an attempt that made the newest revision could have ended. Both times are from helm-controller's clock.
 */
export function lastAttemptLeftNoRevision(release: unknown): boolean {
  const { conditions, failures, lastAttemptedReleaseActionDuration = '' } = asRelease(release).status;
  const released = conditions.find(({ type }) => type === 'Released');
  const entry = newestEntry(release);
  if (!released || entry?.status !== 'deployed') return false;
  if (released.status === 'False') return true;

  const sinceRevision = Date.parse(released.lastTransitionTime ?? '') - Date.parse(entry.lastDeployed ?? '');
  // Flux counts such a failure until the next edit. With one on record, the revision gets no benefit of the doubt.
  const allowance = failures ? 0 : STATUS_DELAY_MS;
  return sinceRevision > parseGoDuration(lastAttemptedReleaseActionDuration) + allowance;
}

/** How often Flux tries an upgrade again after its first failure. */
export function upgradeRetries(release: unknown): number {
  const retries = asRelease(release).spec.upgrade.remediation.retries ?? 0;
  return retries < 0 ? Infinity : retries;
}

/** Whether the newest revision restores an earlier one. */
export function isRolledBack(release: unknown): boolean {
  const [newest, before, ...older] = historyOf(release);
  if (newest?.action !== undefined) return newest.action === 'rollback';

  // Before 1.5 the history names no action, and the condition lasts only until the next reconcile.
  if (conditionOf(release, 'Remediated')?.reason?.startsWith('Rollback')) return true;
  if (!before || older.length === 0) return false;
  return hasFailed(release, before) && rollsBackFailure(release);
}

function rollsBackFailure(release: unknown): boolean {
  const { spec, status } = asRelease(release);
  const { remediation, strategy } = spec.upgrade;
  if (strategy.name === 'RetryOnFailure' || remediation.strategy === 'uninstall') return false;
  const retries = remediation.retries ?? 0;
  if (remediation.remediateLastFailure ?? retries > 0) return true;
  // The last failure stays as it is, and the upgrade that follows it comes with a reset of the count.
  return retries !== 0 && (status.upgradeFailures ?? 0) > 0;
}

/** The revision could not be applied, or failed tests that count. */
export function hasFailed(release: unknown, entry: HistoryEntry): boolean {
  if (entry.status === 'failed') return true;
  const hooks = Object.values(entry.testHooks ?? {});
  return testsCount(release) && hooks.some((hook) => asTestHook(hook).phase === 'Failed');
}

/** The revision is applied, but its tests may still undo it. */
export function awaitsTests(release: unknown, entry: HistoryEntry): boolean {
  return testsCount(release) && entry.testHooks === undefined;
}

function testsCount(release: unknown): boolean {
  const { spec, status } = asRelease(release);
  const { remediation } = status.lastAttemptedReleaseAction === 'install' ? spec.install : spec.upgrade;
  const ignored = remediation.ignoreTestFailures ?? spec.test.ignoreFailures;
  return spec.test.enable === true && !ignored;
}
