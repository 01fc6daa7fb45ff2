import { isFetchForNewSpec, writtenVersionOf } from '../flux/chart-version.js';
import { asFluxObject } from '../flux/views/common.js';
import type { ReviewCluster } from '../model/cluster-view.js';
import type { ReviewRequest } from '../model/request.js';
import { pinStateOf } from '../stamps/pins/pins.js';

/**
 * Has the pinned releases of an OCIRepository take their values before its status shows a new version, in case the leader
 * has not yet. Until then helm-controller waits, since the repository's spec is ahead of its status.
 */
export async function stampFollowers(statusWrite: ReviewRequest, cluster: ReviewCluster): Promise<void> {
  const { kind, namespace, name, object, oldObject } = statusWrite;
  const hadArtifact = asFluxObject(oldObject).status.artifact.revision !== undefined;
  if (kind !== 'OCIRepository' || !hadArtifact || !isFetchForNewSpec(object, oldObject)) return;

  const source = [kind, namespace, name].join('/');
  const version = writtenVersionOf(kind, object);
  const behind = (await cluster.releasesIn(namespace)).filter((release) => {
    const chart = pinStateOf(release)?.chart;
    return chart?.source === source && chart.version !== version;
  });
  await Promise.all(behind.map((release) => cluster.restamp(release)));
}
