import type { JsonObject } from '../syntax/json.js';
import { nameOf } from './metadata.js';
import { asRelease } from './views/helm-release.js';

/** The HelmChart that helm-controller makes from the `spec.chart` of a release in this namespace. */
export function ownChartOf(release: JsonObject, namespace: string): { namespace: string; name: string } {
  const { sourceRef } = asRelease(release).spec.chart.spec;
  return { namespace: sourceRef.namespace || namespace, name: `${namespace}-${nameOf(release)}` };
}
