import { isDeepStrictEqual } from 'node:util';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { asChart } from '../../flux/views/helm-chart.js';
import { typeOf } from '../../model/applied.js';
import type { BuiltObject, RepositoryFile, Spot } from '../../model/build.js';
import { type BuiltRelease, CHECKOUT, type ReleaseChart } from '../../model/release.js';
import { type JsonObject } from '../../syntax/json.js';
import { someOf } from '../../syntax/lists.js';
import { decodeText } from '../../syntax/text.js';
import { type Cause, heldBy, intervalOf, missed, type ReleasePair, upgradeFor } from './cause.js';

// helm-controller upgrades for a chart only when its version changes, with all that Flux puts after the `+`.

// An edit to these is not meant to reach the cluster.
const FOR_PEOPLE = /^(?:(?:README|CHANGELOG|LICENSE)[^/]*$|ci\/|tests\/)/;

interface Charts {
  readonly old: ReleaseChart;
  readonly chart: ReleaseChart;
}

export function chartCauses(pair: ReleasePair): Cause[] {
  const { before, after, sides } = pair;
  if (!before.chart || !after.chart) return [];
  const charts = { old: before.chart, chart: after.chart };
  const { source, owner } = after.chart;
  const builtOwner = sides.after.named(typeOf(owner).kind, namespaceOf(owner), nameOf(owner));
  const builtSource = sides.after.named(source.kind, source.namespace, source.name);

  const text = newVersion(charts, pair);
  const edit = editOf(charts, pair);
  if (text === undefined) {
    const cause = edit && underSameVersion(edit, charts, pair);
    const keeps = cause?.effect === 'missed' && !isPackagedAgain(charts, pair) ? 'chart' : undefined;
    return cause ? [{ ...cause, keeps }] : [];
  }

  const isWritten = !isDeepStrictEqual(before.chart.owner.spec, owner.spec) && edit === undefined;
  const at = isWritten ? spotOf(builtOwner, after.chart) : edit?.at;
  const reason = { text: edit && before.chart.version === after.chart.version ? `${text}; ${edit.text}` : text, at };
  // A HelmRepository's old index may well have the new version.
  const sources = [
    builtOwner === after.definition ? undefined : builtOwner,
    source.kind === 'HelmRepository' ? undefined : builtSource,
  ];
  const isOnlyDigest =
    !after.chart.spec && (['name', 'version'] as const).every((key) => charts.old[key] === charts.chart[key]);
  if (isOnlyDigest && sides.after.build.gates.DisableChartDigestTracking) {
    const advice = 'Flux runs with DisableChartDigestTracking; raise the version';
    return [{ text: `${text}, but ${advice}`, at, effect: 'missed', keeps: 'chart' }];
  }
  const stale = sources.find((one) => one && sides.isStale(one));
  return [stale ? { ...heldBy(stale.value, reason), keeps: 'chart' } : upgradeFor(reason, pair)];
}

/** Why Helm sees another version, if it does. */
function newVersion({ old, chart }: Charts, pair: ReleasePair): string | undefined {
  const { isNewCommit } = pair;
  if (old.name !== chart.name) return `chart ${old.name} ${old.version} to ${chart.name} ${chart.version}`;
  if (old.version !== chart.version) return `chart ${old.version} to ${chart.version}`;
  const spec = specOf(chart);
  if (!chart.spec)
    return old.fullVersion === chart.fullVersion && old.revision === chart.revision
      ? undefined
      : `chart ${chart.version} has another digest`;

  const followsCommits = spec.reconcileStrategy === 'Revision' && chart.source.kind !== 'HelmRepository';
  const hasCommit = old.revision !== chart.revision || (chart.revision === CHECKOUT && followsCommits && isNewCommit());
  if (followsCommits && hasCommit) return 'any commit gives the chart a new version, under reconcileStrategy: Revision';
  if (old.fullVersion !== chart.fullVersion)
    return `Flux's version of the chart goes from ${old.fullVersion} to ${chart.fullVersion}`;
  const hasFiles = spec.valuesFiles.length > 0 || spec.valuesFile !== undefined;
  if (!hasFiles || !isPackagedAgain({ old, chart }, pair)) return undefined;
  return "with valuesFiles, any edit of the chart's spec or its interval gives it a new version";
}

/** A new generation of the HelmChart gets a new package, also under the same version. */
function isPackagedAgain({ old, chart }: Charts, { before, after }: ReleasePair): boolean {
  const intervals = [before, after].map((side) =>
    side.chart?.owner === side.definition.value ? intervalOf(side) : '',
  );
  return !isDeepStrictEqual(helmChartSpecOf(old, intervals[0]), helmChartSpecOf(chart, intervals[1]));
}

function specOf({ spec }: ReleaseChart): ReturnType<typeof asChart>['spec'] {
  return asChart({ spec }).spec;
}

/** With its defaults, since only a real difference raises the HelmChart's generation. */
function helmChartSpecOf({ spec }: ReleaseChart, interval: string | undefined): JsonObject {
  return { version: '*', reconcileStrategy: 'ChartVersion', interval, ...spec };
}

function spotOf(owner: BuiltObject | undefined, { spec }: ReleaseChart): Spot | undefined {
  if (!owner) return undefined;
  if (owner.value.kind === 'HelmRelease') return { object: owner, field: ['spec', 'chart', 'spec', 'version'] };
  return { object: owner, field: ['spec', spec ? 'version' : 'ref'] };
}

interface Edit {
  readonly text: string;
  readonly at: Spot | undefined;
  /** All of it comes from a repository that the chart's own includes. */
  readonly isIncluded: boolean;
}

/** What differs in the chart's files and its `valuesFiles`. */
function editOf({ old, chart }: Charts, { before, after }: ReleasePair): Edit | undefined {
  const valuesFilesOf = ({ values }: BuiltRelease): [string, RepositoryFile][] =>
    values.layers.flatMap(({ origin, label, spotOf }) => {
      const file = origin === 'valuesFiles' ? spotOf([]).file : undefined;
      return file ? [[label, file] as [string, RepositoryFile]] : [];
    });
  if (chart.source.kind === 'HelmRepository' || !chart.spec) return undefined;
  const hasSameDefaults = valuesFilesOf(after).length === 0 || isDeepStrictEqual(old.defaults, chart.defaults);
  if (old.digest === chart.digest && hasSameDefaults) return undefined;

  const oldFiles = new Map([...old.files, ...valuesFilesOf(before)]);
  const files = new Map([...chart.files, ...valuesFilesOf(after)]);
  const textOf = (file: RepositoryFile | undefined): string | undefined => file && decodeText(file.read());
  const paths = [...new Set([...files.keys(), ...oldFiles.keys()])].filter(
    (path) => !FOR_PEOPLE.test(path) && textOf(files.get(path)) !== textOf(oldFiles.get(path)),
  );
  if (paths.length === 0) return undefined;
  const first = paths.find((path) => files.has(path));
  const file = files.get(first ?? 'Chart.yaml');
  const lines = (textOf(file) ?? '').split('\n');
  const oldLines = (textOf(oldFiles.get(first ?? '')) ?? '').split('\n');
  const offset = lines
    .slice(
      0,
      Math.max(
        0,
        lines.findIndex((line, at) => line !== oldLines[at]),
      ),
    )
    .reduce((sum, line) => sum + line.length + 1, 0);
  const at = file && { object: after.definition, file, field: [], offset };
  return {
    text: `${someOf(paths)} ${paths.length === 1 ? 'is' : 'are'} edited`,
    at,
    isIncluded: chart.hasIncludes && chart.revision !== CHECKOUT && old.revision === chart.revision,
  };
}

function underSameVersion({ text, at, isIncluded }: Edit, { chart }: Charts, pair: ReleasePair): Cause {
  if (isIncluded && specOf(chart).reconcileStrategy === 'Revision') {
    if (pair.policy.stamps.includes)
      return upgradeFor({ text: `${text} in an included repository, which fluxgate's webhook passes on`, at }, pair);
    return missed({
      text: `${text} in an included repository, which Flux does not follow; switch stamps.includes on`,
      at,
    });
  }
  const remedy = isIncluded ? 'set' : 'raise the version in Chart.yaml, or set';
  return missed({
    text: `${text}, but the chart stays at ${chart.version}; ${remedy} reconcileStrategy: Revision`,
    at,
  });
}
