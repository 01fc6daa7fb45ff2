import { setMaxListeners } from 'node:events';
import { nameOf, namespaceOf } from '../flux/metadata.js';
import type { ReviewCluster } from '../model/cluster-view.js';
import { RECONCILER } from '../model/request.js';
import type { JsonObject } from '../syntax/json.js';
import { MERGE_PATCH } from './api-client.js';
import type { Resources } from './resources.js';
import { storeSnapshot } from './store-snapshot.js';

// The chart's webhooks time out at 5 s. An answer with a reason must come before that.
const REVIEW_DEADLINE_MS = 3500;

/** The cluster as one review sees it: each object is read live and once, under one deadline from the first call. */
export function liveView(resources: Resources): ReviewCluster {
  let deadline: AbortSignal | undefined;
  const signal = (): AbortSignal => {
    deadline ??= AbortSignal.timeout(REVIEW_DEADLINE_MS);
    // Every call in flight listens to it.
    setMaxListeners(0, deadline);
    return deadline;
  };
  const reads = new Map<string, Promise<JsonObject | undefined>>();
  return {
    get(...id) {
      const key = JSON.stringify(id);
      const read = reads.get(key) ?? resources.get(id, signal());
      reads.set(key, read);
      return read;
    },
    schemaOf: (apiVersion, kind) => resources.schemaOf(apiVersion, kind, signal()),
    storeSnapshot: (snapshot, dryRun) => storeSnapshot(resources, snapshot, dryRun, signal()),
    async releasesIn(namespace) {
      const releases: JsonObject[] = [];
      for await (const { items } of resources.pages('HelmRelease', namespace, undefined, signal()))
        releases.push(...items);
      return releases;
    },
    async restamp(release) {
      const emptyPatch = { body: {}, contentType: MERGE_PATCH, query: { fieldManager: RECONCILER }, signal: signal() };
      await resources.call('PATCH', ['HelmRelease', namespaceOf(release), nameOf(release)], emptyPatch);
    },
  };
}
