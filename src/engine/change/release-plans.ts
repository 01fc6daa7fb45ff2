import { isDeepStrictEqual } from 'node:util';
import { isSuspended, nameOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import type { BuiltKustomization, BuiltObject } from '../../model/build.js';
import type { Action, Reason, Reinstall, ReleasePlan } from '../../model/change.js';
import { askedVersionOf, type BuiltRelease } from '../../model/release.js';
import { type Cause, heldBy, type ReleasePair } from './cause.js';
import { chartCauses } from './chart-causes.js';
import { idOf, labelOfObject, type Sides } from './sides.js';
import { specCauses } from './spec-causes.js';
import { valuesCauses } from './values-causes.js';

type Context = Omit<ReleasePair, 'before' | 'after'>;

/** Decides what Helm does about each release, from the outermost in: a chart may render a HelmRelease. */
export class ReleasePlanner {
  readonly plans: ReleasePlan[] = [];
  readonly reinstalls: Reinstall[] = [];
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
    return this.byRelease[side].get(definition) ?? 'none';
  }

  private readonly byRelease = { before: new Map<BuiltObject, Action>(), after: new Map<BuiltObject, Action>() };

  private add(
    action: Action,
    before: BuiltRelease | undefined,
    after: BuiltRelease | undefined,
    ...reasons: Reason[]
  ): void {
    this.plans.push({ action, before, after, reasons });
    if (before) this.byRelease.before.set(before.definition, action);
    if (after) this.byRelease.after.set(after.definition, action);
  }

  private async planKept(pair: ReleasePair): Promise<void> {
    const { before, after } = pair;
    const anew = this.whyInstalledAnew(pair);
    const causes = [...chartCauses(pair), ...valuesCauses(pair), ...(await specCauses(pair))];
    const unbuilt = after.state === 'rendered' ? whyUnbuilt(before, 'before') : whyUnbuilt(after, 'after');
    const holder = [after.definition.value].find(isSuspended) ?? this.sides.holderOf(after.definition);
    if (anew && holder && anew.cause !== 'applier') return this.add('held', before, after, heldBy(holder, anew));
    if (anew) {
      this.reinstalls.push({ before, after, cause: anew.cause });
      this.add('uninstall', before, undefined, anew);
      return this.addInstall(after, anew);
    }
    if (unbuilt.length > 0) {
      const isTouched = causes.length > 0 || this.differs(pair);
      if (isTouched) this.add('unknown', before, after, ...unbuilt, ...writtenVersions(pair), ...causes);
      return;
    }

    const parent = after.definition.rendering?.release;
    const ofParent = parent && this.actionOf(parent, 'after');
    // Its HelmRelease changes only when the chart that renders it is upgraded.
    if (causes.length > 0 && (ofParent === 'held' || ofParent === 'missed'))
      return this.add(ofParent, before, after, ...causes);
    const action = (['upgrade', 'held', 'missed'] as const).find((effect) =>
      causes.some((cause) => cause.effect === effect),
    );
    const isResumed = isSuspended(before.definition.value) && !isSuspended(after.definition.value);
    const resumed = isResumed ? [{ text: 'it is resumed, so it also takes what changed while it was suspended' }] : [];
    if (action ?? isResumed) this.add(action ?? 'none', before, after, ...reasonsOf(causes, action), ...resumed);
  }

  /** Whether anything changed that leads to a release which is not rendered. */
  private differs({ before, after }: ReleasePair): boolean {
    const inputsOf = ({ definition, state, references }: BuiltRelease): unknown => [
      state,
      definition.value.spec,
      references.map(({ spec }) => spec),
    ];
    return !isDeepStrictEqual(inputsOf(before), inputsOf(after));
  }

  private whyInstalledAnew({ before, after }: ReleasePair): (Reason & Pick<Reinstall, 'cause'>) | undefined {
    const { definition } = after;
    if (!isSuspended(before.definition.value) && this.sides.isPrunedOnTheWay(before.definition, definition)) {
      const [from, to] = [before, after].map((side) => labelOfObject(side.definition.applier.value));
      const text = `it moves from ${from} to ${to}, and the first prunes it unless the second has applied it by then`;
      return { cause: 'applier', text };
    }
    const old = releaseTargetOf(before.definition.value);
    const target = releaseTargetOf(definition.value);
    const changes = [
      ['targetNamespace', 'namespace', old.namespace, target.namespace],
      ['releaseName', 'name', old.name, target.name],
      ['storageNamespace', 'storage namespace', old.storageNamespace, target.storageNamespace],
      ['chart', "chart's name", before.chart?.name, after.chart?.name],
    ] as const;
    const [cause, what, from, to] = changes.find(([, , was, is]) => was && is && was !== is) ?? [];
    return (
      cause && {
        cause,
        text: `its ${what} goes from ${from} to ${to}, so Flux installs it anew`,
        at: { object: definition, field: ['spec', cause] },
      }
    );
  }

  private planAdded(release: BuiltRelease, removed: readonly BuiltRelease[]): void {
    const { definition } = release;
    const at = { object: definition, field: ['metadata', 'name'] };
    const unbuilt = this.sides.before.unbuiltAbove(definition);
    if (unbuilt) return this.add('unknown', undefined, release, notBuilt(unbuilt, 'before'));

    const old =
      removed.find((other) => hasSameTarget(other, release)) ?? removed.find((other) => isRenamed(other, release));
    const isUninstalled = old && this.removalOf(old) === 'uninstall';
    if (old && isUninstalled) this.reinstalls.push({ before: old, after: release, cause: 'renamed' });
    if (old && !isUninstalled && hasSameTarget(old, release) && release.state === 'rendered') {
      return this.add('upgrade', undefined, release, {
        text: `it takes over the release of ${labelOfObject(old.definition.value)}`,
        at,
      });
    }
    this.addInstall(release, {
      text: `it is new${release.chart ? `, with chart ${release.chart.name} ${release.chart.version}` : ''}`,
      at,
    });
  }

  private addInstall(release: BuiltRelease, reason: Reason): void {
    const holder = [release.definition.value].find(isSuspended) ?? this.sides.holderOf(release.definition);
    if (holder) this.add('held', undefined, release, heldBy(holder, reason));
    else
      this.add(
        release.state === 'rendered' ? 'install' : 'unknown',
        undefined,
        release,
        ...whyUnbuilt(release, 'after'),
        reason,
      );
  }

  private planRemoved(release: BuiltRelease): void {
    const { definition } = release;
    const unbuilt = this.sides.after.unbuiltAbove(definition);
    if (unbuilt) return this.add('unknown', release, undefined, notBuilt(unbuilt, 'after'));
    const action = this.removalOf(release);
    const applier = labelOfObject((definition.rendering?.release.definition ?? definition.applier).value);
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
    const fates = { uninstall: 'deleted', upgrade: 'deleted', held: 'waits', missed: 'waits' } as const;
    const ofParent =
      parent &&
      (this.sides.after.releases.has(idOf(parent.definition.value))
        ? this.actionOf(parent, 'before')
        : this.removalOf(parent));
    const fate = ofParent ? (fates[ofParent as keyof typeof fates] ?? 'left') : this.sides.pruning(definition);
    if (fate === 'waits') return 'held';
    return fate === 'deleted' && !isSuspended(definition.value) ? 'uninstall' : 'none';
  }
}

/** Where a chart cannot be fetched, what the author wrote still says something. */
function writtenVersions({ before, after }: ReleasePair): Reason[] {
  const [from, to] = [before, after].map(askedVersionOf);
  return from === to || (before.chart && after.chart) ? [] : [{ text: `chart ${from} to ${to}` }];
}

/** Those that decide the action come first. */
function reasonsOf(causes: readonly Cause[], action: Cause['effect'] | undefined): Reason[] {
  return causes.toSorted((one, other) => Number(other.effect === action) - Number(one.effect === action));
}

function whyUnbuilt(release: BuiltRelease, side: 'before' | 'after'): Reason[] {
  if (release.state === 'rendered') return [];
  const why = release.faults[0]?.message ?? release.unchecked[0];
  return [
    { text: `it ${release.state === 'failed' ? 'does not render' : 'cannot be rendered'} ${side} the change: ${why}` },
  ];
}

function notBuilt(unbuilt: BuiltKustomization | BuiltRelease, side: 'before' | 'after'): Reason {
  const label = labelOfObject('value' in unbuilt ? unbuilt.value : unbuilt.definition.value);
  const why = 'problem' in unbuilt && unbuilt.problem ? `: ${unbuilt.problem.message}` : '';
  return {
    text: `${label} ${unbuilt.state === 'failed' ? 'does not build' : 'cannot be built'} ${side} the change${why}`,
  };
}

function hasSameTarget(one: BuiltRelease, other: BuiltRelease): boolean {
  return isDeepStrictEqual(releaseTargetOf(one.definition.value), releaseTargetOf(other.definition.value));
}

/** Nothing ties the two together but their likeness: the same chart, and the same name, file or values. */
function isRenamed(old: BuiltRelease, release: BuiltRelease): boolean {
  const chartOf = ({ chart, references }: BuiltRelease): unknown => chart?.name ?? references.map(({ spec }) => spec);
  const signsOf = ({ definition, values }: BuiltRelease): unknown[] => [
    nameOf(definition.value),
    definition.file?.path,
    values.composed,
  ];
  const signs = signsOf(release);
  return (
    isDeepStrictEqual(chartOf(old), chartOf(release)) &&
    signsOf(old).some((sign, at) => isDeepStrictEqual(sign, signs[at]))
  );
}
