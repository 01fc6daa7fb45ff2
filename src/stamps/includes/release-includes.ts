import { BUILT_FROM, INCLUDE_DIGEST } from '../../flux/annotations.js';
import { helmRevision, isUpgrading, newestEntry } from '../../flux/history.js';
import { annotationOf, isSuspended } from '../../flux/metadata.js';
import { ownChartOf } from '../../flux/own-chart.js';
import { isReady } from '../../flux/status.js';
import { isSet } from '../../flux/view.js';
import { asChart } from '../../flux/views/helm-chart.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { annotate, type Decision, decision } from '../../model/decision.js';
import { isOwnWrite, isResuming, type ReviewRequest } from '../../model/request.js';
import { asStored, type Stamp, type StampInput } from '../../model/stamp.js';
import type { JsonObject } from '../../syntax/json.js';
import { requestUpgrade, upgradeRequested } from '../upgrades/request-upgrade.js';
import {
  artifactTime,
  type BuiltFrom,
  builtFromOf,
  followedRepository,
  formatBuiltFrom,
  sameCommit,
} from './built-from.js';
import { describeNewCommits } from './included-commits.js';

const NO_STAMP = [annotate(INCLUDE_DIGEST, undefined), annotate(BUILT_FROM, undefined)];

/** A rebuilt chart may keep its version, and then helm-controller sees no reason to upgrade. */
export const releaseIncludes: Stamp = {
  id: 'release-includes',
  kinds: ['HelmRelease'],
  switches: ['includes'],
  restore: ({ request }) => asStored(request, INCLUDE_DIGEST, BUILT_FROM),
  async decide(input) {
    const { object, request, cluster } = input;
    const location = chartOf(object, request.namespace);
    if (!location) return decision('unused', 'its chart does not follow the revisions of a GitRepository', NO_STAMP);
    if (!cluster) return decision('kept', 'there is no cluster to read its chart from');
    if (isSuspended(object)) return decision('waiting', 'the release is suspended');
    if (!isOccasion(request)) return decision('kept', 'this write changes nothing that its chart is built from');

    const name = `${location.namespace}/${location.name}`;
    const chart = await cluster.get('HelmChart', location.namespace, location.name);
    if (!chart) return decision('waiting', `HelmChart ${name} does not exist`);
    return compareWithChart(input, chart, name);
  },
};

/** Where a release's HelmChart is, if it may follow a GitRepository's revisions. */
function chartOf(release: JsonObject, namespace: string): { namespace: string; name: string } | undefined {
  const { chartRef, chart } = asRelease(release).spec;
  if (chartRef.kind === 'HelmChart') return { namespace: chartRef.namespace || namespace, name: chartRef.name ?? '' };
  if (followedRepository(chart.spec) === undefined) return undefined;
  return ownChartOf(release, namespace);
}

function isOccasion(request: ReviewRequest): boolean {
  // The chart of a template is made after its release.
  if (!request.oldObject) return isSet(asRelease(request.object).spec.chartRef);
  // On resuming, the upgrade that Flux may make anyway can then be the owed one.
  return isOwnWrite(request) || isResuming(request);
}

function compareWithChart(input: StampInput, chart: JsonObject, source: string): Decision {
  const built = builtFromOf(chart);
  if (!built) return decision('unused', `HelmChart ${source} has no includes`, NO_STAMP);
  const { spec, status } = asChart(chart);
  const finished =
    isReady(chart) && sameCommit(status.observedSourceArtifactRevision ?? built.revision, built.revision);
  if (!finished) return decision('waiting', `HelmChart ${source} is not built from ${built.revision} yet`);

  const next = {
    source,
    revision: built.revision,
    digest: built.digest,
    rebuild: built.rebuild,
    includes: built.includes,
  };
  const edits = [
    annotate(INCLUDE_DIGEST, annotationOf(chart, INCLUDE_DIGEST)),
    annotate(BUILT_FROM, formatBuiltFrom(next)),
  ];
  const release = input.request.oldObject;
  if (!release || !lacksRebuild(release, next, chart)) {
    return decision('current', `its chart is built from ${built.revision}, which needs no request`, edits);
  }
  const why = whyRebuilt(next, builtFromOf(release));
  // With valuesFiles the generation is in the chart's version, and Flux never loses a new version.
  if (spec.valuesFiles.length > 0) return upgradeRequested(`an upgrade is due because ${why}`, edits);
  const upgrade = requestUpgrade(input, 'includes', why);
  return { ...upgrade, edits: [...edits, ...upgrade.edits] };
}

function whyRebuilt(next: BuiltFrom, last: BuiltFrom | undefined): string {
  const commits = describeNewCommits(next.includes, last?.includes);
  return `its chart was rebuilt for a change in the source's included repositories${commits ? `: ${commits}` : ''}`;
}

function lacksRebuild(release: JsonObject, next: BuiltFrom, chart: JsonObject): boolean {
  const last = builtFromOf(release);
  if (last?.source === next.source) return isRebuildOf(last, next);
  if (last || next.rebuild === undefined) return false;
  // First sight of a chart that fluxgate has rebuilt, say of a release that was suspended all along.
  if (helmRevision(release) === undefined) return !isUpgrading(release);
  const deployedLater = Date.parse(newestEntry(release)?.lastDeployed ?? '') > artifactTime(chart);
  return !deployedLater;
}

function isRebuildOf(last: BuiltFrom, next: BuiltFrom): boolean {
  if (next.rebuild !== undefined && next.rebuild !== last.rebuild) return true;
  // A chart that was deleted and made anew has no token.
  return sameCommit(last.revision, next.revision) && last.digest !== next.digest;
}
