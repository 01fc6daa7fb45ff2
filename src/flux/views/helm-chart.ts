import { flag, listOf, shape, text, type ViewOf } from '../view.js';
import { artifact, identityFields, reference, statusFields } from './common.js';

/** A HelmChart's spec, and the template for one in a HelmRelease. */
export const chartSpec = shape({
  suspend: flag,
  chart: text,
  version: text,
  reconcileStrategy: text,
  sourceRef: reference,
  // Only in beta versions of the API.
  valuesFile: text,
  valuesFiles: listOf(text),
  ignoreMissingValuesFiles: flag,
});
export type ChartSpec = ViewOf<typeof chartSpec>;

export const helmChart = shape({
  ...identityFields,
  spec: chartSpec,
  status: shape({ ...statusFields, artifact, observedSourceArtifactRevision: text, observedChartName: text }),
});

export const asChart = helmChart.view;
