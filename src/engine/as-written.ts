import type { Kind } from '../flux/kinds.js';
import { asObject } from '../flux/views/common.js';
import { Draft } from '../model/draft.js';
import type { ReviewRequest } from '../model/request.js';
import { KNOWN_ANNOTATIONS, usageOf } from '../rules/annotations/user-annotations.js';
import { builtFromOf } from '../stamps/includes/built-from.js';
import { removeCarrier } from '../stamps/includes/chart-carrier.js';
import { isPinnedChart, PINNED_CHART_LABEL } from '../stamps/pins/chart-hold.js';
import { withSources } from '../stamps/pins/written-references.js';
import { type JsonObject, objectAt } from '../syntax/json.js';
import { filterKeys, keysOf } from '../syntax/keys.js';

const STAMPED_ANNOTATIONS = new Set(KNOWN_ANNOTATIONS.filter((key) => !usageOf(key)));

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
  if (isPinnedChart(object)) draft.removeKey(['metadata', 'labels', PINNED_CHART_LABEL]);
  return withoutStampedAnnotations(draft.object);
}

/** Nearly every review has some, so this spares itself a draft and its patch. */
function withoutStampedAnnotations(object: JsonObject): JsonObject {
  const { annotations } = asObject(object).metadata;
  if (!keysOf(annotations).some((key) => STAMPED_ANNOTATIONS.has(key))) return object;
  const written = filterKeys(annotations, (key) => !STAMPED_ANNOTATIONS.has(key));
  return { ...object, metadata: { ...objectAt(object, 'metadata'), annotations: written } };
}
