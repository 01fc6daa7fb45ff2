import { chartSourceOf, runsChartOf, writtenVersionOf } from '../../flux/chart-version.js';
import { newestEntry } from '../../flux/history.js';
import { hasCondition } from '../../flux/status.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { ReviewRequest } from '../../model/request.js';
import type { JsonObject } from '../../syntax/json.js';
import { applierOf, isBehind } from './pin-appliers.js';
import type { PinState, PinnedReference } from './pins.js';

export interface ChartProgress extends Pick<PinState, 'chart' | 'arriving'> {
  /** Why the chart makes the release take its values; undefined when it does not. */
  readonly takeBecause?: string;
}

/**
 * Follows a chart version that is written outside the release. One commit's chart and values reach the cluster in
 * either order, so after a move the values are taken until both have arrived.
 */
export async function followChart(
  request: ReviewRequest,
  recorded: PinState | undefined,
  references: readonly PinnedReference[],
  cluster: ClusterView,
): Promise<ChartProgress> {
  const id = chartSourceOf(request.object, request.namespace);
  if (!id) return {};
  const [kind] = id;
  const last = recorded?.chart?.source === id.join('/') ? recorded : undefined;
  const source = await cluster.get(...id);
  const version = source && writtenVersionOf(kind, source);
  if (!source || !version) return { chart: last?.chart, arriving: last?.arriving };

  const chart = { source: id.join('/'), version };
  // Nothing says that it was ever another version.
  if (!last?.chart) return { chart };

  const release = request.oldObject ?? {};
  const undeployed = fluxHasActedOn(release) && !runsChartOf(release, kind, source);
  const taking = (takeBecause: string, appliers: readonly string[]): ChartProgress => ({
    chart,
    arriving: undeployed || appliers.length > 0 ? { appliers } : undefined,
    takeBecause,
  });

  if (version !== last.chart.version) {
    const appliers = await appliersOf(references, request.namespace, cluster);
    return taking(`the chart moved from ${last.chart.version} to ${version}`, appliers);
  }
  if (!last.arriving) return { chart };

  // They are read before the values, so the write that finds the last one done still takes what it applied.
  const { appliers } = last.arriving;
  if (appliers.length > 0) {
    const behind = await Promise.all(appliers.map((applier) => isBehind(applier, cluster)));
    const left = appliers.filter((_, position) => behind[position]);
    return taking(`Kustomization ${appliers.join(', ')} may bring the values for ${version}`, left);
  }
  return undeployed ? taking(`the chart ${version} is not deployed yet`, []) : { chart };
}

function fluxHasActedOn(release: JsonObject): boolean {
  return newestEntry(release) !== undefined || hasCondition(release, 'Ready', 'False');
}

async function appliersOf(
  references: readonly PinnedReference[],
  namespace: string,
  cluster: ClusterView,
): Promise<string[]> {
  const sources = await Promise.all(references.map(({ kind, source }) => cluster.get(kind, namespace, source)));
  return [...new Set(sources.flatMap((source) => applierOf(source) ?? []))];
}
