import { isBuiltFromFiles, isFetchForNewSpec, writtenVersionOf } from '../../flux/chart-version.js';
import { labelOf } from '../../flux/metadata.js';
import { asFluxObject } from '../../flux/views/common.js';
import { asChart } from '../../flux/views/helm-chart.js';
import type { PatchOperation } from '../../model/draft.js';
import { isOwnWrite, type ReviewRequest } from '../../model/request.js';
import type { JsonObject } from '../../syntax/json.js';

// helm-controller acts at once on a new artifact, and on new values. Whichever came first would be deployed without the
// other. So a new version is stored as not ready, and the leader lets it go when the releases have taken their values.
//
// helm-controller waits while `observedGeneration` is not the generation, and wakes when the revision changes. So a hold
// negates the first and adds to the second. source-controller's next reconcile writes both afresh, which ends a hold
// that fluxgate is no longer there to end.

/** On a HelmChart that a pinned release gets its chart from. The leader maintains it. */
export const PINNED_CHART_LABEL = 'fluxgate.dev/pinned-chart';

const HELD = '+held-by-fluxgate';

export function isPinnedChart(chart: unknown): boolean {
  return labelOf(chart, PINNED_CHART_LABEL) === 'true';
}

export function isHeld(chart: unknown): boolean {
  return asFluxObject(chart).status.artifact.revision?.endsWith(HELD) ?? false;
}

/** The patch for a write to a HelmChart's `status`. */
export function holdChart(request: ReviewRequest): PatchOperation[] {
  const { kind, object, oldObject } = request;
  if (kind !== 'HelmChart' || !oldObject || !isPinnedChart(object) || isOwnWrite(request)) return [];
  const { observedGeneration, artifact } = asFluxObject(object).status;
  if (!observedGeneration || !artifact.revision) return [];
  if (!isHeld(oldObject) && !mayBeNewVersion(object, oldObject)) return [];
  return [
    { op: 'replace', path: '/status/observedGeneration', value: -Math.abs(observedGeneration) },
    { op: 'replace', path: '/status/artifact/revision', value: withoutHold(artifact.revision) + HELD },
  ];
}

/** The fields of `status` as source-controller wrote them. */
export function statusWithoutHold(chart: JsonObject): JsonObject {
  const { observedGeneration = 0, artifact } = asFluxObject(chart).status;
  return {
    observedGeneration: Math.abs(observedGeneration),
    artifact: { revision: withoutHold(artifact.revision ?? '') },
  };
}

function withoutHold(revision: string): string {
  return revision.endsWith(HELD) ? revision.slice(0, -HELD.length) : revision;
}

function mayBeNewVersion(chart: JsonObject, old: JsonObject): boolean {
  if (!isBuiltFromFiles(asChart(chart).spec)) return isFetchForNewSpec(chart, old);
  return writtenVersionOf('HelmChart', chart) !== writtenVersionOf('HelmChart', old);
}
