import { IMAGES, INCLUDE_DIGEST, PINNED_VALUES } from '../flux/annotations.js';
import { annotationOf } from '../flux/metadata.js';
import { asObject } from '../flux/views/common.js';
import type { JsonObject } from '../syntax/json.js';

// Only `serve` makes these, and on every write it puts back what a user has done to them.
const KEPT_BY_SERVE = [INCLUDE_DIGEST, PINNED_VALUES, IMAGES];
const PROBE = 'probe';

export interface DryRun {
  readonly old: JsonObject | undefined;
  readonly body: Buffer;
  readonly result: JsonObject;
  /** The stored object as a dry run of this merge patch leaves it; undefined when that is refused. */
  readonly tryPatch: (patch: JsonObject) => Promise<JsonObject | undefined>;
  /** The same for a new object, which is sent in place of the write's own. */
  readonly tryCreate: (object: JsonObject) => Promise<JsonObject | undefined>;
}

/**
 * Whether the webhook has set stamps that need a cluster, which the proxy must then leave as they are. A tenant
 * cannot list webhooks, so this goes by their effect. Other stamps come out the same whoever sets them.
 */
export async function isStampedByServe({ old, body, result, tryPatch, tryCreate }: DryRun): Promise<boolean> {
  const key = KEPT_BY_SERVE.find((name) => annotationOf(result, name) !== undefined);
  if (key === undefined) return false;
  // Without its prefix, since a JSON patch escapes the slash.
  const mayBeInBody = body.includes(key.slice(key.indexOf('/') + 1));
  if (!mayBeInBody && annotationOf(old, key) === undefined) return true;

  const probe = { [key]: PROBE };
  const probed = await (old ? tryPatch({ metadata: { annotations: probe } }) : tryCreate(manifestOf(result, probe)));
  return probed !== undefined && annotationOf(probed, key) !== PROBE;
}

/** Without the fields that the API server sets, which it would refuse in a new object. */
function manifestOf(object: JsonObject, moreAnnotations: JsonObject): JsonObject {
  const { apiVersion, kind, spec } = object;
  const { name, namespace, labels, annotations: given } = asObject(object).metadata;
  const annotations = { ...given, ...moreAnnotations };
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec };
}
