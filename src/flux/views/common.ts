import { flag, listOf, map, number, shape, text, type ViewOf } from '../view.js';

// The parts that Flux's kinds share. The leader keeps, of each object, the metadata and status that its view declares.

const metadataFields = {
  name: text,
  namespace: text,
  uid: text,
  resourceVersion: text,
  generation: number,
  deletionTimestamp: text,
};

export const metadata = shape(metadataFields);

export const condition = shape({ type: text, status: text, reason: text, observedGeneration: number });
export type Condition = ViewOf<typeof condition>;

export const artifact = shape({ revision: text, digest: text, lastUpdateTime: text });
export type Artifact = ViewOf<typeof artifact>;

export const reference = shape({ apiVersion: text, kind: text, name: text, namespace: text });

export const dependsOn = listOf(shape({ name: text, namespace: text, readyExpr: text }));

/** What drift detection leaves alone. */
export const ignoreRules = listOf(shape({ paths: listOf(text) }));

export const identityFields = { apiVersion: text, kind: text, metadata };

export const statusFields = {
  observedGeneration: number,
  lastHandledReconcileAt: text,
  conditions: listOf(condition),
};

/** Any of Flux's kinds. */
export const fluxObject = shape({
  ...identityFields,
  spec: shape({ suspend: flag }),
  status: shape({ ...statusFields, artifact }),
});

export const asFluxObject = fluxObject.view;

/** Any Kubernetes object, with the parts that the leader does not keep whole. */
export const asObject = shape({
  ...identityFields,
  metadata: shape({ ...metadataFields, labels: map, annotations: map }),
  spec: map,
  data: map,
}).view;
