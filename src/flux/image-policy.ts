import type { JsonObject } from '../syntax/json.js';
import type { ImagePart } from '../syntax/markers.js';
import { asImagePolicy } from './views/image-policy.js';

// A colon before the last slash belongs to the registry's port.
const IMAGE = /^(?<name>[^@]+?)(?::(?<tag>[^:/@]+))?(?:@(?<digest>.+))?$/;

/** What Flux's marker for this part would write; undefined while the policy has no such value. */
export function latestImage(policy: JsonObject | undefined, part?: ImagePart): string | undefined {
  const { latestRef, latestImage: older } = asImagePolicy(policy).status;
  const { name, tag, digest } = latestRef.name ? latestRef : (IMAGE.exec(older ?? '')?.groups ?? {});
  if (part) return { name, tag, digest }[part] || undefined;
  if (!name || !(tag || digest)) return undefined;
  return `${name}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}
