import { namespaceOf } from '../../flux/metadata.js';
import { isSet } from '../../flux/view.js';
import { asChart } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { type BuiltObject, holdsPlaceholder, type Place } from '../../model/build.js';
import { formatId, type ObjectId } from '../../model/object-id.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import type { Known } from '../cluster/known.js';
import { CannotCheck } from '../stop.js';

// The objects that lead from a release to its chart.

export function keyIn(owner: JsonObject, { kind = '', name = '', namespace }: Partial<ObjectId>): ObjectId {
  return { kind, name, namespace: namespace || namespaceOf(owner) };
}

/** The source at the end of the release's references, as far as they can be followed. */
export function sourceOf({ value }: BuiltObject, known: Known): ObjectId {
  const { chart, chartRef } = asRelease(value).spec;
  const key = keyIn(value, isSet(chartRef) ? chartRef : chart.spec.sourceRef);
  const helmChart = key.kind === 'HelmChart' ? known.find(key) : undefined;
  return helmChart ? keyIn(helmChart, asChart(helmChart).spec.sourceRef) : key;
}

/** The objects on that way that are known. */
export function referencesOf(release: BuiltObject, known: Known): JsonObject[] {
  const { chartRef } = asRelease(release.value).spec;
  const helmCharts = chartRef.kind === 'HelmChart' ? [keyIn(release.value, chartRef)] : [];
  const keys = [...helmCharts, sourceOf(release, known)];
  return keys.map((key) => known.find(key)).filter((value) => value !== undefined);
}

/** Throws CannotCheck unless the whole object is known. */
export function knownObject(key: ObjectId, known: Known): JsonObject {
  const id = formatId(key);
  const value = known.find(key);
  const wayOut = key.kind === 'HelmChart' ? '' : `, or pass --source ${id}=DIR`;
  if (!value) throw new CannotCheck('source', `its source ${id} is not in the build; pass it in --with${wayOut}`);
  if (!holdsPlaceholder(value.spec)) return value;
  throw new CannotCheck(
    'variable',
    `its source ${id} has a value that is unknown; pass its variables in --with${wayOut}`,
  );
}

/** Where a fault in a field of one of these objects is reported. */
export type PlaceOf = (field: FieldPath) => Place;

/** For an object from outside Git, that is the release's reference to it. */
export function placesIn(owner: JsonObject, release: BuiltObject, known: Known): PlaceOf {
  const object = owner === release.value ? release : known.builtAs(owner);
  return (field) => (object ? { object, field } : { object: release, field: ['spec', 'chartRef'] });
}
