import { FORCE_AT, POST_RENDERERS_DIGEST, REBUILD, UPGRADE_OWED } from '../flux/annotations.js';
import { annotationOf, nameOf, namespaceOf } from '../flux/metadata.js';
import type { ResourceKind } from '../kube/resources.js';
import { imagesOf } from '../stamps/images/images.js';
import { artifactTime, builtFromOf, formatBuiltFrom } from '../stamps/includes/built-from.js';
import { heldDigest, IncludeGraph } from '../stamps/includes/include-graph.js';
import { isRebuildOf } from '../stamps/includes/release-includes.js';
import { type Cause, debtOf, givenUpDebtOf } from '../stamps/upgrades/debt.js';
import { GIVEN_UP } from '../stamps/upgrades/owed-upgrade.js';
import { type JsonObject, stringAt } from '../syntax/json.js';
import type { Notice } from './events.js';
import type { ObjectId } from './object-cache.js';

const WHY: Record<Cause, string> = {
  'post-renderers': 'its post-renderers changed',
  'post-render-strategy': 'its postRenderStrategy changed',
  includes: "its chart was rebuilt for a change in the source's included repositories",
};

/** What a stored write did, in words. Taken from the watch, so a dry run or a refused write reports nothing. */
export function* noticesOf(
  kind: ResourceKind,
  previous: JsonObject | undefined,
  current: JsonObject,
): Iterable<Notice> {
  if (kind === 'HelmRelease') yield* upgradeNotices(previous, current);
  if (!previous) return;
  if (kind === 'HelmChart') yield* rebuildNotices(previous, current);
  else yield* imageNotices(previous, current);
}

function* upgradeNotices(previous: JsonObject | undefined, current: JsonObject): Iterable<Notice> {
  const debt = debtOf(current);
  const moved = [UPGRADE_OWED, POST_RENDERERS_DIGEST].some(
    (key) => annotationOf(previous, key) !== annotationOf(current, key),
  );
  const [before, now] = [builtFromOf(previous), builtFromOf(current)];
  const requested = { type: 'Normal', reason: 'UpgradeRequested' } as const;
  const givenUp = givenUpDebtOf(current);
  if (givenUp && !givenUpDebtOf(previous)) {
    yield { type: 'Warning', reason: 'UpgradeGivenUp', message: GIVEN_UP, occasion: JSON.stringify(givenUp) };
  }
  if (debt && moved) {
    const why = debt.causes.map((cause) => WHY[cause]).join(' and ');
    const again = debt.retries > 0 ? `; Flux dropped the request, so this is number ${debt.retries + 1}` : '';
    const message = `An upgrade after revision ${debt.after} is requested because ${why}${again}`;
    yield { ...requested, message, occasion: annotationOf(current, FORCE_AT) };
  } else if (now && now.source === before?.source && isRebuildOf(before, now)) {
    yield { ...requested, message: `An upgrade is due because ${WHY.includes}`, occasion: formatBuiltFrom(now) };
  }
}

function* rebuildNotices(previous: JsonObject, current: JsonObject): Iterable<Notice> {
  const [before, now] = [builtFromOf(previous), builtFromOf(current)];
  if (!now?.rebuild || now.rebuild === before?.rebuild) return;
  const why =
    now.asked === before?.asked
      ? `GitRepository ${now.source} has new content under ${now.revision}`
      : `${REBUILD} asks for it`;
  yield {
    type: 'Normal',
    reason: 'RebuildRequested',
    message: `The chart is rebuilt because ${why}`,
    occasion: now.rebuild,
  };
}

function* imageNotices(previous: JsonObject, current: JsonObject): Iterable<Notice> {
  const before = imagesOf(previous);
  for (const [reference, value] of imagesOf(current)) {
    if (value === null || value === before.get(reference)) continue;
    // What the manifest had is the user's text, and may come from values.
    const message = `${reference} changed from ${before.get(reference) ?? "the manifest's value"} to ${value}`;
    yield {
      type: 'Normal',
      reason: 'ImageUpdated',
      message,
      occasion: stringAt(current, 'metadata', 'resourceVersion'),
    };
  }
}

/** For a chart that has just got its baseline: whether it may lack what its source's includes hold. */
export async function staleNotice(
  chart: JsonObject,
  read: (...id: ObjectId) => JsonObject | undefined,
): Promise<Notice | undefined> {
  const built = builtFromOf(chart);
  const repository = built && !built.rebuild && read('GitRepository', namespaceOf(chart), built.source);
  if (!repository || !stringAt(chart, 'status', 'artifact', 'revision')) return undefined;

  const graph = await IncludeGraph.read(repository, { get: (...id) => Promise.resolve(read(...id)) });
  const behind = (graph.currentDigest() ?? heldDigest(repository)) !== heldDigest(repository);
  if (!behind && artifactTime(chart) >= artifactTime(repository)) return undefined;
  const namespace = `-n ${namespaceOf(chart)}`;
  const message = behind
    ? `GitRepository ${built.source} is behind its includes, so the chart may be stale until Flux's next interval; to catch up now: flux reconcile source git ${namespace} ${built.source}`
    : `The chart is older than the artifact of GitRepository ${built.source}, so it may be stale; to rebuild it: kubectl annotate helmchart ${namespace} ${nameOf(chart)} --overwrite ${REBUILD}=1`;
  return { type: 'Warning', reason: 'ChartMayBeStale', message };
}
