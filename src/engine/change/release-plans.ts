import { isSuspended } from '../../flux/metadata.js';
import type { BuiltObject } from '../../model/build.js';
import type { Action, Reason, Reinstall, ReleasePlan } from '../../model/change.js';
import { describeObject, storageKeyOf } from '../../model/object-id.js';
import type { BuiltRelease } from '../../model/release.js';
import type { JsonObject } from '../../syntax/json.js';
import { type Cause, heldBy, type ReleasePair } from './cause.js';
import { chartCauses } from './chart-causes.js';
import { hasSameTarget, predecessorOf, whyInstalledAnew } from './reinstalls.js';
import { type Sides } from './sides.js';
import { specCauses } from './spec-causes.js';
import { isEdited, whyMissing, whyUnrendered, writtenVersions } from './unbuilt.js';
import { valuesCauses } from './values-causes.js';

type Context = Omit<ReleasePair, 'before' | 'after'>;

// Of a release's causes, the first of these decides.
const EFFECTS = ['upgrade', 'held', 'missed'] as const;
const RESUMED: Reason = { text: 'it is resumed, so it also takes what changed while it was suspended' };

/** Decides what Helm does about each release, from the outermost in: a chart may render a HelmRelease. */
export class ReleasePlanner {
  readonly plans: ReleasePlan[] = [];
  readonly reinstalls: Reinstall[] = [];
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
    ...reasons: Reason[]
  ): void {
    this.plans.push({ action, before, after, reasons });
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

    const parent = after.definition.rendering?.release;
    const ofParent = parent && this.actionOf(parent, 'after');
    // Its HelmRelease changes only when the chart that renders it is upgraded.
    const waitsForParent = ofParent === 'held' || ofParent === 'missed';
    if (causes.length > 0 && waitsForParent) return this.add(ofParent, before, after, ...causes);

    const action = EFFECTS.find((effect) => causes.some((cause) => cause.effect === effect));
    const reasons = reasonsOf(causes, action);
    if (isSuspended(before.definition.value) && !isSuspended(after.definition.value)) reasons.push(RESUMED);
    if (reasons.length > 0) this.add(action ?? 'none', before, after, ...reasons);
  }

  private planReinstall({ before, after }: ReleasePair, reason: Reason & Pick<Reinstall, 'cause'>): void {
    const holder = this.holderOf(after);
    // The old Kustomization prunes it, whatever holds back the new one.
    if (holder && reason.cause !== 'applier') return this.add('held', before, after, heldBy(holder, reason));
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
    const holder = this.holderOf(release);
    if (holder) return this.add('held', undefined, release, heldBy(holder, reason));
    const action = release.state === 'rendered' ? 'install' : 'unknown';
    this.add(action, undefined, release, ...whyUnrendered(release, 'after'), reason);
  }

  private planRemoved(release: BuiltRelease): void {
    const { definition } = release;
    const unbuilt = this.sides.after.unbuiltAbove(definition);
    if (unbuilt) return this.add('unknown', release, undefined, whyMissing(unbuilt, 'after'));
    const action = this.removalOf(release);
    const applier = describeObject((definition.rendering?.release.definition ?? definition.applier).value);
    const stays = isSuspended(definition.value)
      ? 'Flux does not uninstall a suspended release'
      : `${applier} does not delete it`;
    const texts = {
      uninstall: `it is removed, and ${applier} deletes it`,
      held: `it is removed, but ${applier} waits; remove spec.suspend to let that through`,
      none: `it is removed, but ${stays}, so it stays installed`,
    };
    this.add(action, release, undefined, { text: texts[action], at: { object: definition, field: [] } });
  }

  private removalOf({ definition }: BuiltRelease): 'uninstall' | 'held' | 'none' {
    const parent = definition.rendering?.release;
    const fate = parent ? this.pruningBy(parent) : this.sides.pruning(definition);
    if (fate === 'waits') return 'held';
    return fate === 'deleted' && !isSuspended(definition.value) ? 'uninstall' : 'none';
  }

  /** What a release does with an object that its chart no longer renders. */
  private pruningBy(release: BuiltRelease): 'deleted' | 'left' | 'waits' {
    const isKept = this.sides.after.releases.has(storageKeyOf(release.definition.value));
    const action = isKept ? this.actionOf(release, 'before') : this.removalOf(release);
    if (action === 'uninstall' || action === 'upgrade') return 'deleted';
    return action === 'held' || action === 'missed' ? 'waits' : 'left';
  }

  /** The suspended object that keeps Helm from acting: the release itself, or one that leads to it. */
  private holderOf({ definition }: BuiltRelease): JsonObject | undefined {
    return isSuspended(definition.value) ? definition.value : this.sides.holderOf(definition);
  }
}

/** Those that decide the action come first. */
function reasonsOf(causes: readonly Cause[], action: Cause['effect'] | undefined): Reason[] {
  return causes.toSorted((one, other) => Number(other.effect === action) - Number(one.effect === action));
}
