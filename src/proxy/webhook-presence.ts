import { IMAGES, INCLUDE_DIGEST, PINNED_VALUES } from '../flux/annotations.js';
import { annotationOf } from '../flux/metadata.js';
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
}

/**
 * Whether the webhook has set stamps that need a cluster, which the proxy must then leave as they are. A tenant
 * cannot list webhooks, so this goes by their effect. Other stamps come out the same whoever sets them.
 */
export async function isStampedByServe({ old, body, result, tryPatch }: DryRun): Promise<boolean> {
  const key = KEPT_BY_SERVE.find((name) => annotationOf(result, name) !== undefined);
  if (key === undefined) return false;
  // A JSON patch escapes the slash.
  if (annotationOf(old, key) === undefined) return !body.includes(key.slice(key.indexOf('/') + 1));

  const probed = await tryPatch({ metadata: { annotations: { [key]: PROBE } } });
  return probed !== undefined && annotationOf(probed, key) !== PROBE;
}
