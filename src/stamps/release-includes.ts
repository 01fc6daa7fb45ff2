import { BUILT_FROM, INCLUDE_DIGEST } from '../flux/annotations.js';
import { annotationOf, isSuspended, nameOf } from '../flux/metadata.js';
import { helmRevision, isReady, isUpgrading, latestSnapshot } from '../flux/status.js';
import { isOwnWrite } from '../review/request.js';
import { type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';
import { artifactTime, type BuiltFrom, builtFromOf, formatBuiltFrom, sameCommit } from './built-from.js';
import { followedRepository } from './chart-includes.js';
import { owe } from './owed-upgrade.js';
import { forceUpgrade } from './reconcile-request.js';
import { carryOver, isResuming, type Stamp } from './stamp.js';

/** Where a release's HelmChart is, if it may follow a GitRepository's revisions. */
function chartOf(release: JsonObject, namespace: string): [namespace: string, name: string] | undefined {
  const reference = objectAt(release, 'spec', 'chartRef');
  if (reference?.kind === 'HelmChart')
    return [stringAt(reference, 'namespace') || namespace, stringAt(reference, 'name') ?? ''];
  const template = objectAt(release, 'spec', 'chart', 'spec');
  if (followedRepository(template) === undefined) return undefined;
  return [stringAt(template, 'sourceRef', 'namespace') || namespace, `${namespace}-${nameOf(release)}`];
}

/** A rebuilt chart may keep its version, and then helm-controller sees no reason to upgrade. */
export const releaseIncludes: Stamp = {
  id: 'release-includes',
  kinds: ['HelmRelease'],
  switches: ['includes'],
  async apply(context) {
    const { request, draft, cluster } = context;
    const { object, oldObject } = request;
    const record = (digest?: string, state?: BuiltFrom): void => {
      draft.annotate(INCLUDE_DIGEST, digest);
      draft.annotate(BUILT_FROM, state && formatBuiltFrom(state));
    };
    const location = chartOf(object, request.namespace);
    if (!location) return record();
    carryOver(context, INCLUDE_DIGEST, BUILT_FROM);

    // On resuming, the upgrade that Flux may make anyway can then be the owed one. A template's chart comes later.
    const moves = oldObject
      ? isOwnWrite(request) || isResuming(request)
      : objectAt(object, 'spec', 'chartRef') !== undefined;
    if (!cluster || isSuspended(object) || !moves) return;

    const chart = await cluster.get('HelmChart', ...location);
    if (!chart) return;
    const built = builtFromOf(chart);
    if (!built) return record();
    if (
      !isReady(chart) ||
      !sameCommit(stringAt(chart, 'status', 'observedSourceArtifactRevision') ?? built.revision, built.revision)
    )
      return;

    const { revision, digest, rebuild } = built;
    const next = { source: location.join('/'), revision, digest, rebuild };
    record(annotationOf(chart, INCLUDE_DIGEST), next);
    // With valuesFiles the generation is in the chart's version, and Flux never loses a new version.
    const newVersion = listAt(chart, 'spec', 'valuesFiles').length > 0;
    if (!oldObject || newVersion || !lacksRebuild(oldObject, next, chart)) return;
    owe(context, 'includes');
    forceUpgrade(context, formatBuiltFrom(next));
  },
};

function lacksRebuild(release: JsonObject, next: BuiltFrom, chart: JsonObject): boolean {
  const last = builtFromOf(release);
  if (last?.source === next.source) return isRebuildOf(last, next);
  if (last || next.rebuild === undefined) return false;
  // First sight of a chart that fluxgate has rebuilt, say of a release that was suspended all along.
  if (helmRevision(release) === undefined) return !isUpgrading(release);
  const deployed = Date.parse(stringAt(latestSnapshot(release), 'lastDeployed') ?? '');
  return !(deployed > artifactTime(chart));
}

export function isRebuildOf(last: BuiltFrom, next: BuiltFrom): boolean {
  if (next.rebuild !== undefined && next.rebuild !== last.rebuild) return true;
  // A chart that was deleted and made anew has no token.
  return sameCommit(last.revision, next.revision) && last.digest !== next.digest;
}
