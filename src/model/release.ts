import { isDeepStrictEqual } from 'node:util';
import { isSuspended } from '../flux/metadata.js';
import { asChart } from '../flux/views/helm-chart.js';
import { asRelease } from '../flux/views/helm-release.js';
import { asOciRepository } from '../flux/views/oci-repository.js';
import type { Gap } from '../syntax/cannot-check.js';
import { type FieldPath, type JsonObject, valueAt } from '../syntax/json.js';
import { type BuildFault, type BuiltObject, holdsPlaceholder, type RepositoryFile, type Spot } from './build.js';
import type { Doubt } from './doubt.js';
import { formatId, idOf } from './object-id.js';
import type { Trial } from './variation.js';

// A HelmRelease, as helm-controller would render it.

/** One source of a release's values. */
export interface ValuesLayer {
  readonly origin: 'valuesFiles' | 'valuesFrom' | 'values';
  /** In the author's terms: `spec.values`, `ConfigMap shop/settings`. */
  readonly label: string;
  readonly values: JsonObject;
  readonly isSecret: boolean;
  /** The ConfigMap or Secret of a `valuesFrom` entry, if the build makes it. */
  readonly holder?: BuiltObject;
  /** The YAML that the values may be written in. */
  readonly texts: () => readonly string[];
  readonly spotOf: (path: FieldPath) => Spot;
}

export interface ReleaseValues {
  /** What Flux hands to Helm. `valuesFiles` are not among them, since they become the chart's defaults. */
  readonly composed: JsonObject;
  /** A later one wins. */
  readonly layers: readonly ValuesLayer[];
  /** The sources that could not be read, as `Secret shop/passwords`. */
  readonly unknown: readonly string[];
  /** One of them has no `targetPath`, and so may set any value. */
  readonly isOpen: boolean;
}

const CHART_KEYS = ['chart', 'chartRef'];

/** The `revision` of the repository under review. */
export const CHECKOUT = 'checkout';

/** The chart that source-controller hands on. */
export interface ReleaseChart {
  readonly name: string;
  /** As its author wrote it. */
  readonly version: string;
  /** With what Flux puts after a `+`. */
  readonly fullVersion: string;
  readonly appVersion: string;
  /** Of all its files, before Flux changes the version. */
  readonly digest: string;
  /** The GitRepository, HelmRepository or other source that holds it. */
  readonly source: { readonly kind: string; readonly namespace: string; readonly name: string };
  /** The object that has `spec`: the HelmRelease, or the HelmChart or OCIRepository of its `chartRef`. */
  readonly owner: JsonObject;
  /** A HelmChart's spec; undefined where `chartRef` names an artifact. */
  readonly spec: JsonObject | undefined;
  /** Of that source: a commit, a digest, or CHECKOUT. */
  readonly revision: string;
  /** Whether that source includes other repositories. */
  readonly hasIncludes: boolean;
  /** Its own values.yaml, or what `valuesFiles` put in its place. */
  readonly defaults: JsonObject;
  /** For a chart in a source's files: each of them, by its path in that source. */
  readonly files: ReadonlyMap<string, RepositoryFile>;
}

/** What is wrong with a release. Each cause is a rule. */
export interface ReleaseFault extends BuildFault {
  readonly cause:
    | 'chart-not-found'
    | 'chart-invalid'
    | 'chart-kube-version'
    | 'values-schema'
    | 'render-failed'
    | 'render-output-invalid'
    | 'postrenderer-failed'
    | 'postrenderer-matches-nothing';
}

/** A value that no template reads. */
export interface IgnoredValue {
  readonly path: FieldPath;
  /** The key that the chart does read, if one is likely. */
  readonly meant: FieldPath | undefined;
}

export interface BuiltRelease {
  /** The HelmRelease. */
  readonly definition: BuiltObject;
  /** Unless it is `rendered` it has no objects. */
  readonly state: 'rendered' | 'failed' | 'unchecked' | 'untouched';
  /** What is not known of it, and what would supply that. One that is rendered may have some too. */
  readonly unchecked: readonly Gap[];
  /** The objects that its chart is found by, as far as they are known: a HelmChart by `chartRef`, and the source. */
  readonly references: readonly JsonObject[];
  readonly chart: ReleaseChart | undefined;
  readonly values: ReleaseValues;
  readonly faults: readonly ReleaseFault[];
  readonly ignored: readonly IgnoredValue[];
  readonly objects: readonly BuiltObject[];
  /** The other answers that are worth trying, for the values and the Kubernetes version that are unknown. */
  readonly trials: () => readonly Trial[];
  /** A template may print something else each time. */
  readonly mayVary: boolean;
  /** A template may go by the APIs that the cluster has. */
  readonly asksForApis?: boolean;
}

/** How a chart made an object. */
export interface Rendering {
  readonly release: BuiltRelease;
  /** As Helm names it: `app/templates/service.yaml`. */
  readonly template: string;
  /** The template's file, where the chart is in a source's files. */
  readonly file: RepositoryFile | undefined;
  /** A `definition` is a file of `crds/`. */
  readonly role: 'resource' | 'hook' | 'definition';
  /** Why the cluster may get another object, or none, in a way that cannot be tried. */
  readonly doubt: Doubt | undefined;
}

/** Whether the cluster is sure to get the object as it is rendered here. */
export function isSettled({ doubt, release }: Rendering): boolean {
  return doubt === undefined && !holdsPlaceholder(release.values.composed);
}

/** The version, range, tag or digest as the author wrote it. It is known even where the chart cannot be fetched. */
export function askedVersionOf({ definition, references: [first] }: BuiltRelease): string {
  const { digest, semver, tag } = asOciRepository(first).spec.ref;
  const written = asRelease(definition.value).spec.chart.spec.version ?? asChart(first).spec.version;
  return written ?? digest ?? semver ?? tag ?? 'unknown';
}

/**
 * Whether a new chart may reach helm-controller before the new HelmRelease does, which then acts by the old spec.
 * source-controller packages a commit while kustomize-controller still builds it.
 */
export function chartComesFirst(before: BuiltRelease, { chart, definition }: BuiltRelease): boolean {
  if (!chart || !before.chart || isSuspended(before.definition.value)) return false;
  const [was, is] = [before.definition, definition].map(({ value }) =>
    CHART_KEYS.map((key) => valueAt(value, 'spec', key)),
  );
  if (!isDeepStrictEqual(was, is)) return false;
  if (chart.revision === CHECKOUT) return true;
  // An edited source that is applied together with the release is still being fetched by then.
  const applied = new Set(definition.applier.objects.map(({ value }) => formatId(idOf(value))));
  return (
    !applied.has(formatId(chart.source)) &&
    (chart.owner === definition.value || !applied.has(formatId(idOf(chart.owner))))
  );
}

/** The layer that has the last word on a path. */
export function layerOf({ layers }: Pick<ReleaseValues, 'layers'>, path: FieldPath): ValuesLayer | undefined {
  return layers.findLast(({ values }) => valueAt(values, ...path) !== undefined);
}

/** A fault's place: the value as a field of the HelmRelease, and where it or the nearest key above it is written. */
export function placeOfValue(
  { definition, values }: Pick<BuiltRelease, 'definition' | 'values'>,
  path: FieldPath,
): Pick<BuildFault, 'object' | 'field' | 'at'> {
  const written = path.map((_, depth) => path.slice(0, depth + 1)).findLast((start) => layerOf(values, start));
  const key = ['values', 'valuesFrom', 'chartRef'].find((name) => valueAt(definition.value, 'spec', name));
  const at = (written && layerOf(values, written)?.spotOf(written)) ?? {
    object: definition,
    field: ['spec', key ?? 'chart'],
  };
  return { object: definition, field: ['spec', 'values', ...path], at };
}
