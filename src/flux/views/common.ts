import { flag, listOf, number, shape, text, type ViewOf } from '../view.js';

// The parts that Flux's kinds share.

export const metadata = shape({
  name: text,
  namespace: text,
  uid: text,
  resourceVersion: text,
  generation: number,
  deletionTimestamp: text,
});

export const condition = shape({ type: text, status: text, reason: text });
export type Condition = ViewOf<typeof condition>;

export const artifact = shape({ revision: text, digest: text, lastUpdateTime: text });
export type Artifact = ViewOf<typeof artifact>;

export const reference = shape({ apiVersion: text, kind: text, name: text, namespace: text });

export const identityFields = { apiVersion: text, kind: text, metadata };

export const statusFields = {
  observedGeneration: number,
  lastHandledReconcileAt: text,
  conditions: listOf(condition),
};

/** Any of Flux's kinds. */
export const asFluxObject = shape({
  ...identityFields,
  spec: shape({ suspend: flag }),
  status: shape({ ...statusFields, artifact }),
}).view;
