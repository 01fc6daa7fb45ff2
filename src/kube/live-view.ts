import { setMaxListeners } from 'node:events';
import type { ReviewCluster } from '../model/cluster-view.js';
import type { JsonObject } from '../syntax/json.js';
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
    storeSnapshot: (snapshot, dryRun) => storeSnapshot(resources, snapshot, dryRun, signal()),
  };
}
