import type { ReviewCluster } from '../webhook/reviewer.js';
import type { Resources } from './resources.js';
import { storeSnapshot } from './store-snapshot.js';

// The chart's webhooks time out at 5 s. An answer with a reason must come before that.
const REVIEW_DEADLINE_MS = 3500;

/** The cluster as one review sees it: no cache, and one deadline from its first call. */
export function liveView(resources: Resources): ReviewCluster {
  let deadline: AbortSignal | undefined;
  const signal = (): AbortSignal => (deadline ??= AbortSignal.timeout(REVIEW_DEADLINE_MS));
  return {
    get: (kind, namespace, name) => resources.get(kind, namespace, name, signal()),
    storeSnapshot: (snapshot, dryRun) => storeSnapshot(resources, snapshot, dryRun, signal()),
  };
}
