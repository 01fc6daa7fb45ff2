import { UPGRADE_FAILED, UPGRADE_OWED } from '../../flux/annotations.js';
import { awaitsTests, hasFailed, helmRevision, isRolledBack, isUpgrading, newestEntry } from '../../flux/history.js';
import { labelOf, stateOf } from '../../flux/metadata.js';
import { listOf, number, shape, text } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { annotate, type Edit } from '../../model/decision.js';
import type { ReviewRequest } from '../../model/request.js';
import { asStored, type StampInput } from '../../model/stamp.js';
import { shortHash } from '../../syntax/digest.js';

const CAUSES = ['post-renderers', 'post-render-strategy', 'includes'] as const;
export type Cause = (typeof CAUSES)[number];

/** An upgrade that a release is owed. */
export interface Debt {
  readonly causes: readonly Cause[];
  /** The last Helm revision that lacks the change. */
  readonly after: number;
  /** How often the request was made again because no revision came of it. */
  readonly retries: number;
  /** How many upgrades for this change were rolled back. */
  readonly failures?: number;
  /** The Helm release that `after` counts in, as `namespace/name`. */
  readonly release?: string;
  /** Stands for that release's install. A new one under the same name counts from 1 again. */
  readonly install?: string;
  /** Only once it is given up: stands for the last time that Flux reset its count of failures. */
  readonly reset?: string;
}

/**
 * What became of a debt's change:
 * - `untried`: no revision holds it.
 * - `undecided`: a revision holds it, and Helm or its tests are still at work.
 * - `failed`: that revision failed or was uninstalled. Whatever Flux does next starts from the change.
 * - `rolled-back`: an earlier revision is deployed again. Flux may take that one for current.
 */
export type Outcome = 'untried' | 'undecided' | 'deployed' | 'failed' | 'rolled-back';

const asStoredDebt = shape({
  causes: listOf(text),
  after: number,
  retries: number,
  failures: number,
  release: text,
  install: text,
  reset: text,
}).view;

function readDebt(object: unknown, annotation: string): Debt | undefined {
  const state = stateOf(object, annotation);
  if (!state) return undefined;
  const { causes, after, retries = 0, failures, release, install, reset } = asStoredDebt(state);
  if (after === undefined) return undefined;
  const known = CAUSES.filter((cause) => causes.includes(cause));
  return { causes: known, after, retries, failures, release, install, reset };
}

export function debtOf(release: unknown): Debt | undefined {
  return readLabel(release) ?? readDebt(release, UPGRADE_OWED);
}

function readLabel(release: unknown): Debt | undefined {
  const parts = labelOf(release, UPGRADE_OWED)?.split('.') ?? [];
  const after = Number(parts.at(-1));
  if (!Number.isInteger(after)) return undefined;
  return { causes: CAUSES.filter((cause) => parts.includes(cause)), after, retries: 0 };
}

/** A debt whose upgrade failed as often as the release allows. */
export function givenUpDebtOf(release: unknown): Debt | undefined {
  return readDebt(release, UPGRADE_FAILED);
}

/** A release has one debt at most, open or given up. */
export function recordDebt({ open, givenUp }: { open?: Debt; givenUp?: Debt }): Edit[] {
  return [
    annotate(UPGRADE_OWED, open && JSON.stringify(open)),
    annotate(UPGRADE_FAILED, givenUp && JSON.stringify(givenUp)),
    debtLabel(undefined),
  ];
}

/** For a release whose annotations are full. Labels have no such limit, but a value takes only 63 characters. */
export function recordDebtAsLabel({ causes, after }: Debt): Edit[] {
  return [...recordDebt({}), debtLabel([...causes, Math.max(after, 0)].join('.'))];
}

/** The edits that put back the stored debt. */
export function storedDebt(request: ReviewRequest): Edit[] {
  return [...asStored(request, UPGRADE_OWED, UPGRADE_FAILED), debtLabel(labelOf(request.oldObject, UPGRADE_OWED))];
}

function debtLabel(value: string | undefined): Edit {
  return { field: ['metadata', 'labels', UPGRADE_OWED], value };
}

export function outcomeOf(debt: Debt, release: unknown): Outcome {
  const revision = helmRevision(release);
  if (revision === undefined) return 'untried';
  const after = wasInstalledAnew(debt, release, revision) ? 0 : debt.after;
  // A rollback is a revision of its own, right after the one that failed.
  if (isRolledBack(release)) return revision - 1 > after ? 'rolled-back' : 'untried';
  if (revision <= after) return 'untried';

  const entry = newestEntry(release);
  if (!entry) return 'deployed';
  if (hasFailed(release, entry) || entry.status?.startsWith('uninstall')) return 'failed';
  if (entry.status?.startsWith('pending-') || awaitsTests(release, entry)) return 'undecided';
  return 'deployed';
}

function wasInstalledAnew(debt: Debt, release: unknown, revision: number): boolean {
  // `after` may be one ahead, for an upgrade that was running and left no revision.
  if (revision < debt.after - 1) return true;
  const now = installOf(release);
  if (debt.release !== undefined && debt.release !== now.release) return true;
  const installed = asRelease(release).status.lastAttemptedReleaseAction === 'install';
  return installed && debt.install !== undefined && debt.install !== now.install;
}

function installOf(release: unknown): Pick<Debt, 'release' | 'install'> {
  const entry = newestEntry(release);
  if (entry?.name === undefined) return {};
  const install = shortHash(asRelease(release).status.storageNamespace, entry.firstDeployed);
  return { release: `${entry.namespace}/${entry.name}`, install };
}

/** Where the history stands: no revision up to here holds a change that is stored now. */
export function presentRevision(release: unknown): Pick<Debt, 'after' | 'release' | 'install'> {
  const revision = helmRevision(release) ?? 0;
  if (!isUpgrading(release)) return { after: revision, ...installOf(release) };
  if (newestEntry(release)?.status !== 'uninstalled') return { after: revision + 1, ...installOf(release) };
  // An install is running, which starts at 1 unless the uninstall kept the history.
  return { after: asRelease(release).spec.uninstall.keepHistory ? revision + 1 : 1 };
}

/** Records that the release needs an upgrade, by default one that is begun after this write. */
export function owe({ object, request }: StampInput, cause: Cause, { after }: { after?: number } = {}): Edit[] {
  const release = request.oldObject;
  const present = presentRevision(release);
  const earlier = debtOf(object) ?? givenUpDebtOf(object);
  const unpaid = earlier && outcomeOf(earlier, release) !== 'deployed' ? earlier.causes : [];
  const causes = CAUSES.filter((known) => known === cause || unpaid.includes(known));
  // An earlier upgrade may do for this cause, but not for the others.
  const alone = causes.length === 1;
  return recordDebt({ open: { causes, ...present, after: (alone ? after : undefined) ?? present.after, retries: 0 } });
}

/** For a change that was undone before Flux acted on it. */
export function forgive({ object }: StampInput, cause: Cause): Edit[] {
  const debt = debtOf(object);
  if (!debt) return [];
  const causes = debt.causes.filter((other) => other !== cause);
  return recordDebt({ open: causes.length > 0 ? { ...debt, causes } : undefined });
}
