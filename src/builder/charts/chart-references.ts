import { namespaceOf } from '../../flux/metadata.js';
import { isSet } from '../../flux/view.js';
import { asChart, type ChartSpec } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type BuiltObject, holdsPlaceholder, type Place } from '../../model/build.js';
import { formatId, type ObjectId } from '../../model/object-id.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import type { Files } from '../files.js';
import type { Sources } from '../sources.js';
import { CannotCheck } from '../stop.js';

// The objects that lead from a release to its chart.

/** What a release can see of its cluster. */
export interface KnownCluster {
  readonly sources: Sources;
  /** From `--source`. */
  readonly given: ReadonlyMap<string, Files>;
  find(key: ObjectId): JsonObject | undefined;
  /** Undefined for one from outside Git. */
  builtAs(value: JsonObject): BuiltObject | undefined;
}

export function keyIn(owner: JsonObject, { kind = '', name = '', namespace }: ChartSpec['sourceRef']): ObjectId {
  return { kind, name, namespace: namespace || namespaceOf(owner) };
}

/** The source at the end of the release's references, as far as they can be followed. */
export function sourceOf({ value }: BuiltObject, cluster: KnownCluster): ObjectId {
  const { chart, chartRef } = asRelease(value).spec;
  const key = keyIn(value, isSet(chartRef) ? chartRef : chart.spec.sourceRef);
  const helmChart = key.kind === 'HelmChart' ? cluster.find(key) : undefined;
  return helmChart ? keyIn(helmChart, asChart(helmChart).spec.sourceRef) : key;
}

/** The objects on that way that are known. */
export function referencesOf(release: BuiltObject, cluster: KnownCluster): JsonObject[] {
  const { chartRef } = asRelease(release.value).spec;
  const helmCharts = chartRef.kind === 'HelmChart' ? [keyIn(release.value, chartRef)] : [];
  const keys = [...helmCharts, sourceOf(release, cluster)];
  return keys.map((key) => cluster.find(key)).filter((value) => value !== undefined);
}

/** Throws CannotCheck unless the whole object is known. */
export function knownObject(key: ObjectId, cluster: KnownCluster): JsonObject {
  const id = formatId(key);
  const value = cluster.find(key);
  const wayOut = key.kind === 'HelmChart' ? '' : `, or pass --source ${id}=DIR`;
  if (!value) throw new CannotCheck(`its source ${id} is not in the build; pass it in --with${wayOut}`);
  if (!holdsPlaceholder(value.spec)) return value;
  throw new CannotCheck(`its source ${id} has a value that is unknown; pass its variables in --with${wayOut}`);
}

/** Where a fault in a field of one of these objects is reported. */
export type PlaceOf = (field: FieldPath) => Place;

/** For an object from outside Git, that is the release's reference to it. */
export function placesIn(owner: JsonObject, release: BuiltObject, cluster: KnownCluster): PlaceOf {
  const object = owner === release.value ? release : cluster.builtAs(owner);
  return (field) => (object ? { object, field } : { object: release, field: ['spec', 'chartRef'] });
}
