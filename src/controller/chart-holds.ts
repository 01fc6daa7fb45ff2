import { chartSourceOf, writtenVersionOf } from '../flux/chart-version.js';
import { isDeleting, isSuspended, namespaceOf } from '../flux/metadata.js';
import { conditionOf, hasPendingRequest } from '../flux/status.js';
import { isSet } from '../flux/view.js';
import { asRelease } from '../flux/views/helm-release.js';
import { hasCode, MERGE_PATCH } from '../kube/api-client.js';
import { resourceVersionOf } from '../kube/objects.js';
import { RECONCILER } from '../model/request.js';
import { isHeld, isPinnedChart, PINNED_CHART_LABEL, statusWithoutHold } from '../stamps/pins/chart-hold.js';
import { pinStateOf, wantsPin } from '../stamps/pins/pins.js';
import type { JsonObject } from '../syntax/json.js';
import { idOf, keyOf, NotSynced, type ObjectCache } from './object-cache.js';
import type { Term, Turn } from './term.js';

// For what may never come: a Kustomization can itself be waiting for the release, and helm-controller can be down.
const PATIENCE_MS = 20_000;

/** Labels the HelmCharts of pinned releases, and lets a new version go once those have their values; see chart-hold.ts. */
export class ChartHolds {
  /** By the key of a HelmChart, the keys of the pinned releases that use it. */
  private readonly followers = new Map<string, Set<string>>();
  private readonly patientSince = new Map<string, number>();

  constructor(private readonly term: Term) {}

  /** Returns the keys of the charts that have gained or lost the release. */
  noteRelease(key: string, previous: JsonObject | undefined, current: JsonObject | undefined): string[] {
    const [before, now] = [followedBy(previous), followedBy(current)];
    if (before === now) return [];
    if (before) this.followers.get(before)?.delete(key);
    if (before && this.followers.get(before)?.size === 0) this.followers.delete(before);
    if (now) this.followers.set(now, (this.followers.get(now) ?? new Set<string>()).add(key));
    return [before, now].filter((chart) => chart !== undefined);
  }

  forget(key: string): void {
    this.patientSince.delete(key);
  }

  async run(chart: JsonObject, turn: Turn, cache: ObjectCache): Promise<void> {
    const { key } = turn;
    const isFollowed = this.followers.has(key);
    // Most charts need not wait for the list of releases: one that follows the chart brings it back.
    if (!isFollowed && !isPinnedChart(chart) && !isHeld(chart)) return this.forget(key);
    if (!cache.isSynced('HelmRelease')) throw new NotSynced('HelmRelease');
    if (!isHeld(chart)) this.forget(key);
    else if (!this.mustWait(chart, turn)) return this.letGo(key, chart);

    if (isFollowed === isPinnedChart(chart) || isDeleting(chart)) return;
    const body = { metadata: { labels: { [PINNED_CHART_LABEL]: isFollowed ? 'true' : null } } };
    await this.patch(key, '', body, 'fluxgate');
  }

  private mustWait(chart: JsonObject, { key, read, comeBackAfter }: Turn): boolean {
    const version = writtenVersionOf('HelmChart', chart);
    const releases = [...(this.followers.get(key) ?? [])].map((release) => read(...idOf(release))).filter(isActive);
    const behind = releases.filter((release) => pinStateOf(release)?.chart?.version !== version);
    if (behind.some((release) => mayBlock(release, chart))) {
      this.forget(key);
      return true;
    }

    const since = this.patientSince.get(key) ?? performance.now();
    this.patientSince.set(key, since);
    const patience = since + PATIENCE_MS - performance.now();
    if (patience <= 0) return false;
    comeBackAfter(patience);
    return behind.length > 0 || releases.some((release) => awaitsAppliers(release) || mayRunEarlierSpec(release));
  }

  private letGo(key: string, chart: JsonObject): Promise<void> {
    const body = { metadata: { resourceVersion: resourceVersionOf(chart) }, status: statusWithoutHold(chart) };
    return this.patch(key, '/status', body, RECONCILER);
  }

  private async patch(key: string, subresource: string, body: JsonObject, fieldManager: string): Promise<void> {
    const [kind, namespace, name] = idOf(key);
    const options = { body, contentType: MERGE_PATCH, query: { fieldManager } };
    try {
      await this.term.resources.call('PATCH', [kind, namespace, name + subresource], options);
    } catch (error) {
      // It changed meanwhile, and the watch will bring it back.
      if (!hasCode(error, 404, 409)) throw error;
    }
  }
}

function followedBy(release: JsonObject | undefined): string | undefined {
  const id = release && wantsPin(release) ? chartSourceOf(release, namespaceOf(release)) : undefined;
  return id?.[0] === 'HelmChart' ? keyOf(...id) : undefined;
}

function isActive(release: JsonObject | undefined): release is JsonObject {
  return pinStateOf(release)?.chart !== undefined && !isSuspended(release) && !isDeleting(release);
}

function awaitsAppliers(release: JsonObject): boolean {
  return (pinStateOf(release)?.arriving?.appliers.length ?? 0) > 0;
}

/**
 * A reconcile reads the release first and its chart later, so one that began before the values were taken must end.
 * Only the answer to the request that came with them shows that: a condition gets the stored generation, whichever
 * the reconcile has read.
 */
function mayRunEarlierSpec(release: JsonObject): boolean {
  return conditionOf(release, 'Ready') !== undefined && hasPendingRequest(release);
}

/** A release that cannot take its values keeps its chart waiting, but not one that it borrows from another team. */
function mayBlock(release: JsonObject, chart: JsonObject): boolean {
  return !isSet(asRelease(release).spec.chartRef) || namespaceOf(release) === namespaceOf(chart);
}
