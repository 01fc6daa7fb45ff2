import { isSuspended } from '../../flux/metadata.js';
import type { BuiltObject } from '../../model/build.js';
import type { Action, Reason, Reinstall, ReleasePlan } from '../../model/change.js';
import { describeObject, storageKeyOf } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import { type Cause, heldBy, type ReleasePair } from './cause.js';
import { chartCauses } from './chart-causes.js';
import type { ReleaseHold } from './holds.js';
import { hasSameTarget, predecessorOf, whyInstalledAnew } from './reinstalls.js';
import { isListedBy, type Sides } from './sides.js';
import { specCauses } from './spec-causes.js';
import { isEdited, whyMissing, whyUnrendered, writtenVersions } from './unbuilt.js';
import { preservesValues, valuesCauses } from './values-causes.js';

type Context = Omit<ReleasePair, 'before' | 'after'>;

// Of a release's causes, the first of these decides.
const EFFECTS = ['upgrade', 'held', 'missed'] as const;
const RESUMED: Reason = { text: 'it is resumed, so it also takes what changed while it was suspended' };

/** Decides what Helm does about each release, from the outermost in: a chart may render a HelmRelease. */
export class ReleasePlanner {
  readonly plans: ReleasePlan[] = [];
  readonly reinstalls: Reinstall[] = [];
  /** By the storage key of the HelmRelease. */
  readonly holds = new Map<string, ReleaseHold>();
  private readonly actions = { before: new Map<BuiltObject, Action>(), after: new Map<BuiltObject, Action>() };
  private readonly sides: Sides;

  constructor(private readonly context: Context) {
    this.sides = context.sides;
  }

  async plan(): Promise<void> {
    const { before, after } = this.sides;
    const removed = [...before.releases].filter(([id]) => !after.releases.has(id)).map(([, release]) => release);
    for (const [id, release] of after.releases) {
      const old = before.releases.get(id);
      if (old) await this.planKept({ ...this.context, before: old, after: release });
      else this.planAdded(release, removed);
    }
    for (const release of removed) this.planRemoved(release);
  }

  /** The last of a release's actions; `none` where it has no plan. */
  actionOf({ definition }: BuiltRelease, side: 'before' | 'after'): Action {
    return this.actions[side].get(definition) ?? 'none';
  }

  private add(
    action: Action,
    before: BuiltRelease | undefined,
    after: BuiltRelease | undefined,
    ...reasons: (Reason & Partial<Cause>)[]
  ): void {
    this.plans.push({ action, before, after, reasons });
    const hold = holdOf(action, { before, after }, reasons);
    if (hold) this.holds.set(storageKeyOf(after?.definition.value), hold);
    if (before) this.actions.before.set(before.definition, action);
    if (after) this.actions.after.set(after.definition, action);
  }

  private async planKept(pair: ReleasePair): Promise<void> {
    const { before, after } = pair;
    const anew = whyInstalledAnew(pair);
    if (anew) return this.planReinstall(pair, anew);

    const causes = [...chartCauses(pair), ...valuesCauses(pair), ...(await specCauses(pair))];
    const unbuilt = after.state === 'rendered' ? whyUnrendered(before, 'before') : whyUnrendered(after, 'after');
    if (unbuilt.length > 0) {
      const isTouched = causes.length > 0 || isEdited(pair);
      if (isTouched) this.add('unknown', before, after, ...unbuilt, ...writtenVersions(pair), ...causes);
      return;
    }

    const action = EFFECTS.find((effect) => causes.some((cause) => cause.effect === effect));
    const reasons = reasonsOf(causes, action);
    if (isSuspended(before.definition.value) && !isSuspended(after.definition.value)) reasons.push(RESUMED);
    if (reasons.length > 0) this.add(action ?? 'none', before, after, ...reasons);
  }

  private planReinstall({ before, after }: ReleasePair, reason: Reason & Pick<Reinstall, 'cause'>): void {
    const { value } = after.definition;
    // The old Kustomization prunes it, whatever holds back the new one.
    if (isSuspended(value) && reason.cause !== 'applier') return this.add('held', before, after, heldBy(value, reason));
    this.reinstalls.push({ before, after, cause: reason.cause });
    this.add('uninstall', before, undefined, reason);
    this.addInstall(after, reason);
  }

  private planAdded(release: BuiltRelease, removed: readonly BuiltRelease[]): void {
    const { definition, chart } = release;
    const at = { object: definition, field: ['metadata', 'name'] };
    const unbuilt = this.sides.before.unbuiltAbove(definition);
    if (unbuilt) return this.add('unknown', undefined, release, whyMissing(unbuilt, 'before'));

    const old = predecessorOf(release, removed);
    if (old && this.removalOf(old) === 'uninstall') {
      this.reinstalls.push({ before: old, after: release, cause: 'renamed' });
    } else if (old && hasSameTarget(old, release) && release.state === 'rendered') {
      const text = `it takes over the release of ${describeObject(old.definition.value)}`;
      return this.add('upgrade', undefined, release, { text, at });
    }
    const text = chart ? `it is new, with chart ${chart.name} ${chart.version}` : 'it is new';
    this.addInstall(release, { text, at });
  }

  private addInstall(release: BuiltRelease, reason: Reason): void {
    const { value } = release.definition;
    if (isSuspended(value)) return this.add('held', undefined, release, heldBy(value, reason));
    const action = release.state === 'rendered' ? 'install' : 'unknown';
    this.add(action, undefined, release, ...whyUnrendered(release, 'after'), reason);
  }

  private planRemoved(release: BuiltRelease): void {
    const { definition } = release;
    const unbuilt = this.sides.after.unbuiltAbove(definition);
    if (unbuilt) return this.add('unknown', release, undefined, whyMissing(unbuilt, 'after'));
    const action = this.removalOf(release);
    const applier = describeObject((definition.rendering?.release.definition ?? definition.applier).value);
    const isSkipped =
      !definition.rendering && isListedBy(this.sides.after.kustomization(definition.applier), definition);
    const subject = isSkipped ? 'Flux is told to skip it' : 'it is removed';
    const stays = isSuspended(definition.value)
      ? 'Flux does not uninstall a suspended release'
      : `${applier} does not delete it`;
    const texts = {
      uninstall: `${subject}, and ${applier} deletes it`,
      none: `${subject}, but ${stays}, so it stays installed`,
    };
    this.add(action, release, undefined, { text: texts[action], subject, at: { object: definition, field: [] } });
  }

  private removalOf({ definition }: BuiltRelease): 'uninstall' | 'none' {
    const parent = definition.rendering?.release;
    const isDeleted = parent ? this.dropsObjects(parent) : this.sides.pruning(definition) === 'deleted';
    return isDeleted && !isSuspended(definition.value) ? 'uninstall' : 'none';
  }

  /** Whether a release deletes an object that its chart no longer renders, once Helm acts. */
  private dropsObjects(release: BuiltRelease): boolean {
    const isKept = this.sides.after.releases.has(storageKeyOf(release.definition.value));
    return isKept || this.removalOf(release) === 'uninstall';
  }
}

/** Undefined where the release's objects become what is written. */
function holdOf(
  action: Action,
  { before, after }: Pick<ReleasePlan, 'before' | 'after'>,
  causes: readonly Partial<Cause>[],
): ReleaseHold | undefined {
  if (!after || after.state === 'untouched') return undefined;
  if (action === 'held' || action === 'missed') {
    const text = `the change to ${describeObject(after.definition.value)} is ${action}`;
    return { waits: { cause: 'other', effect: action, text } };
  }
  if (!before || action !== 'upgrade') return undefined;
  const kept = causes.map(({ keeps }) => keeps);
  const chart = kept.includes('chart');
  if (kept.includes('values')) return { chart, values: 'pinned' };
  if (preservesValues(after)) return { chart, values: 'preserved' };
  return chart ? { chart, values: undefined } : undefined;
}

/** Those that decide the action come first. */
function reasonsOf(causes: readonly Cause[], action: Cause['effect'] | undefined): Reason[] {
  return causes.toSorted((one, other) => Number(other.effect === action) - Number(one.effect === action));
}
