import jsonPatch from 'fast-json-patch';
import { expect } from 'vitest';
import { ONLY_STAMPS, review } from '../../src/engine/review.js';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { reduce } from '../../src/controller/reduce.js';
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

/** The leader's empty write. Its rehearsal, on the reduced objects that it keeps, must come to the same patch. */
export async function restamp(object, { cluster, ...options } = {}) {
  const reduced = (one) =>
    one && !['ConfigMap', 'Secret'].includes(one.kind) ? reduce(kindOf(one) ?? one.kind, one) : one;
  const cache = cluster && { get: async (...id) => reduced(await cluster.get(...id)) };
  const write = (one, view) => stamp(one, one, { fieldManager: RECONCILER, ...options, cluster: view });
  const rehearsed = await write(reduced(object), cache);
  const written = await write(object, cluster);
  const changes = ({ patch }) => patch.filter(({ path }) => path !== '/metadata/annotations');
  expect(changes(rehearsed)).toEqual(changes(written));
  return written;
}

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
