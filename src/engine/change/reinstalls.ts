import { isDeepStrictEqual } from 'node:util';
import { isSuspended, nameOf } from '../../flux/metadata.js';
import { releaseTargetOf } from '../../flux/release-target.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { Reason, Reinstall } from '../../model/change.js';
import { describeObject } from '../../model/object-id.js';
import { type BuiltRelease, chartComesFirst } from '../../model/release.js';
import type { ReleasePair } from './cause.js';
import { chartCauses } from './chart-causes.js';

// The changes that make Helm uninstall a release and install it again.

/** For a HelmRelease that keeps its name. */
export function whyInstalledAnew(pair: ReleasePair): (Reason & Pick<Reinstall, 'cause'>) | undefined {
  const { before, after, sides } = pair;
  const { definition } = after;
  if (!isSuspended(before.definition.value) && sides.isPrunedOnTheWay(before.definition, definition)) {
    const from = describeObject(before.definition.applier.value);
    const to = describeObject(definition.applier.value);
    const text = `it moves from ${from} to ${to}, and the first prunes it unless the second has applied it by then`;
    return { cause: 'applier', text };
  }

  const old = releaseTargetOf(before.definition.value);
  const target = releaseTargetOf(definition.value);
  const isNamed = [before, after].some((side) => asRelease(side.definition.value).spec.releaseName);
  const parts = [
    { cause: 'targetNamespace', what: 'namespace', from: old.namespace, to: target.namespace },
    { cause: 'storageNamespace', what: 'storage namespace', from: old.storageNamespace, to: target.storageNamespace },
    { cause: 'chart', what: "chart's name", from: before.chart?.name, to: chartNameOf(pair) },
    // Last, since the remedy for a default name holds only when nothing else changes.
    { cause: isNamed ? 'releaseName' : 'defaultName', what: 'name', from: old.name, to: target.name },
  ] as const;
  const changed = parts.find(({ from, to }) => from && to && from !== to);
  if (!changed) return undefined;
  const { cause, what, from, to } = changed;
  const text = `its ${what} goes from ${from} to ${to}, so Flux installs it anew`;
  const field = cause === 'defaultName' ? 'targetNamespace' : cause;
  return { cause, text, at: { object: definition, field: ['spec', field] } };
}

/** Undefined where the name does not matter to Flux, or the chart with that name does not reach it. */
function chartNameOf(pair: ReleasePair): string | undefined {
  const { before, after } = pair;
  if (before.chart?.name === after.chart?.name || chartCauses(pair).some(({ keeps }) => keeps)) return undefined;
  const specs = chartComesFirst(before, after) ? [before, after] : [after];
  return specs.every(renamesInPlace) ? undefined : after.chart?.name;
}

function renamesInPlace({ definition }: BuiltRelease): boolean {
  return asRelease(definition.value).spec.upgrade.chartNameChangeStrategy === 'InPlaceUpdate';
}

/** For a new HelmRelease: the removed one that it stands in for. */
export function predecessorOf(release: BuiltRelease, removed: readonly BuiltRelease[]): BuiltRelease | undefined {
  return removed.find((old) => hasSameTarget(old, release)) ?? removed.find((old) => isRenamed(old, release));
}

export function hasSameTarget(one: BuiltRelease, other: BuiltRelease): boolean {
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
