import type { Kind } from '../flux/kinds.js';
import { asObject } from '../flux/views/common.js';
import { Draft } from '../model/draft.js';
import type { ReviewRequest } from '../model/request.js';
import { KNOWN_ANNOTATIONS, usageOf } from '../rules/annotations/user-annotations.js';
import { builtFromOf } from '../stamps/includes/built-from.js';
import { removeCarrier } from '../stamps/includes/chart-carrier.js';
import { isPinnedChart, PINNED_CHART_LABEL } from '../stamps/pins/chart-hold.js';
import { withSources } from '../stamps/pins/written-references.js';
import type { JsonObject } from '../syntax/json.js';

const STAMPED_ANNOTATIONS = KNOWN_ANNOTATIONS.filter((key) => !usageOf(key));

/**
 * The write as the rules see it: without the stamps, which would hide a fault from them or show a false one. An
 * ImagePolicy's value stays, since whoever writes that policy chooses it.
 */
export function asWritten(request: ReviewRequest): ReviewRequest {
  const { kind, object, oldObject } = request;
  return { ...request, object: unstamp(kind, object), oldObject: oldObject && unstamp(kind, oldObject) };
}

function unstamp(kind: Kind, object: JsonObject): JsonObject {
  const draft = new Draft(kind === 'HelmRelease' ? withSources(object) : object);
  if (kind === 'HelmChart') draft.apply(removeCarrier(object, builtFromOf(object)?.version));
  if (isPinnedChart(object)) {
    const isAlone = Object.keys(asObject(object).metadata.labels ?? {}).length === 1;
    draft.set(['metadata', 'labels', ...(isAlone ? [] : [PINNED_CHART_LABEL])], undefined);
  }
  for (const key of STAMPED_ANNOTATIONS) draft.annotate(key, undefined);
  return draft.object;
}
