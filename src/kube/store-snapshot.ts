import { isDeepStrictEqual } from 'node:util';
import { isDeleting, nameOf, namespaceOf } from '../flux/metadata.js';
import { originOf, SNAPSHOT_CLAIM } from '../stamps/pins/snapshot.js';
import type { JsonObject } from '../syntax/json.js';
import { hasCode, MERGE_PATCH } from './api-client.js';
import { resourceVersionOf, uidOf } from './objects.js';
import type { Resources } from './resources.js';

/** Makes the snapshot, or takes over the equal one that a retry, another replica or an earlier spec left. */
export async function storeSnapshot(
  resources: Resources,
  snapshot: JsonObject,
  dryRun: boolean,
  signal?: AbortSignal,
): Promise<void> {
  const kind = snapshot.kind === 'Secret' ? 'Secret' : 'ConfigMap';
  const namespace = namespaceOf(snapshot);
  const name = nameOf(snapshot);
  const query = { fieldManager: 'fluxgate', dryRun: dryRun ? 'All' : undefined };
  const find = (): Promise<JsonObject | undefined> => resources.get([kind, namespace, name], signal);

  const create = (): Promise<unknown> =>
    resources.call('POST', [kind, namespace, ''], { body: snapshot, query, signal });

  const claim = async (existing: JsonObject): Promise<void> => {
    const sameData = isDeepStrictEqual(existing.data ?? {}, snapshot.data ?? {});
    if (!originOf(kind, existing) || !sameData || isDeleting(existing)) {
      throw new Error('another object has that name; delete it, or change the source');
    }
    if (dryRun) return;
    // The new resourceVersion stops a clean-up that has already judged it unused. Its owner may be a deleted release.
    const annotations = { [SNAPSHOT_CLAIM]: resourceVersionOf(existing) };
    const body = { metadata: { uid: uidOf(existing), ownerReferences: null, annotations } };
    await resources.call('PATCH', [kind, namespace, name], { body, contentType: MERGE_PATCH, query, signal });
  };

  const store = (existing: JsonObject | undefined): Promise<unknown> => (existing ? claim(existing) : create());

  try {
    // A ResourceQuota is charged for every create, also for one of an object that exists.
    const existing = await find();
    await store(existing).catch(async (error: unknown) => {
      // Another replica may have made it meanwhile, even with the quota's last slot, or a clean-up removed it.
      if (!hasCode(error, 403, 404, 409, 422)) throw error;
      const current = await find();
      if (uidOf(current) === uidOf(existing)) throw error;
      await store(current);
    });
  } catch (error) {
    throw new Error(`cannot store the snapshot ${kind} ${name}: ${(error as Error).message}`, { cause: error });
  }
}
