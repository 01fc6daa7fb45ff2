import jsonPatch from 'fast-json-patch';
import { expect } from 'vitest';
import { ONLY_STAMPS, review } from '../../src/engine/review.js';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { kindOf } from '../../src/flux/kinds.js';
import { RECONCILER } from '../../src/model/request.js';

/** A cluster view over these objects. An Error among them fails every read. */
export const viewOf = (...objects) => ({
  async get(kind, namespace, name) {
    for (const object of objects) if (object instanceof Error) throw object;
    return objects.find(
      ({ metadata, ...object }) => object.kind === kind && metadata.namespace === namespace && metadata.name === name,
    );
  },
});

/** Runs the stamps, and checks that the patch really leads to the stamped object. */
export async function stamp(object, oldObject, { cluster, policy, fieldManager } = {}) {
  const { namespace, name } = object.metadata;
  const request = { kind: kindOf(object), namespace, name, object, oldObject, fieldManager };
  const mutation = await review(request, { ...defaultPolicy, ...policy }, { ...ONLY_STAMPS, cluster });
  expect(jsonPatch.applyPatch(object, structuredClone(mutation.patch), true, false).newDocument).toEqual(
    mutation.object,
  );
  return { ...mutation, annotations: mutation.object.metadata.annotations ?? {} };
}

/** The reconciler's empty write. */
export const restamp = (object, options) => stamp(object, object, { fieldManager: RECONCILER, ...options });

/** The object as stored and reconciled. */
export function settled(object, status = {}) {
  const metadata = { uid: 'uid', generation: 1, ...object.metadata };
  const lastHandledReconcileAt = metadata.annotations?.['reconcile.fluxcd.io/requestedAt'];
  const conditions = [{ type: 'Ready', status: 'True' }];
  return {
    ...object,
    metadata,
    status: {
      ...object.status,
      observedGeneration: metadata.generation,
      lastHandledReconcileAt,
      conditions,
      ...status,
    },
  };
}
