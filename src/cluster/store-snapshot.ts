import { isDeepStrictEqual } from 'node:util';
import { isDeleting, nameOf, namespaceOf } from '../flux/metadata.js';
import { originOf, SNAPSHOT_CLAIM } from '../stamps/snapshot.js';
import { type JsonObject, objectAt, stringAt } from '../syntax/json.js';
import { hasCode, MERGE_PATCH } from './api-client.js';
import type { Resources } from './resources.js';

/** Makes the snapshot, or takes over the equal one that a retry, another replica or an earlier spec left. */
export async function storeSnapshot(
  resources: Resources,
  snapshot: JsonObject,
  dryRun: boolean,
  signal: AbortSignal,
): Promise<void> {
  const kind = snapshot.kind === 'Secret' ? 'Secret' : 'ConfigMap';
  const [namespace, name] = [namespaceOf(snapshot), nameOf(snapshot)];
  const query = { fieldManager: 'fluxgate', dryRun: dryRun ? 'All' : undefined };
  const create = (): Promise<JsonObject> =>
    resources.call('POST', kind, namespace, '', { body: snapshot, query, signal });

  const claim = async (): Promise<void> => {
    const existing = await resources.call('GET', kind, namespace, name, { signal });
    const sameData = isDeepStrictEqual(objectAt(existing, 'data') ?? {}, objectAt(snapshot, 'data') ?? {});
    if (!originOf(kind, existing) || !sameData || isDeleting(existing)) {
      throw new Error('another object has that name; delete it, or change the source');
    }
    // The new resourceVersion stops a clean-up that has already judged it unused. Its owner may be a deleted release.
    const annotations = { [SNAPSHOT_CLAIM]: stringAt(existing, 'metadata', 'resourceVersion') };
    const body = { metadata: { uid: stringAt(existing, 'metadata', 'uid'), ownerReferences: null, annotations } };
    await resources.call('PATCH', kind, namespace, name, { body, contentType: MERGE_PATCH, query, signal });
  };

  try {
    await create()
      .catch((error: unknown) => (hasCode(error, 409) ? claim() : Promise.reject(error as Error)))
      .catch((error: unknown) => (hasCode(error, 404) ? create() : Promise.reject(error as Error)));
  } catch (error) {
    throw new Error(`cannot store the snapshot ${kind} ${name}: ${(error as Error).message}`, { cause: error });
  }
}
