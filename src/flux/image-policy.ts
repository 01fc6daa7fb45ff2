import { type JsonObject, stringAt } from '../syntax/json.js';
import type { ImagePart } from '../syntax/markers.js';

// A colon before the last slash belongs to the registry's port.
const IMAGE = /^(?<name>[^@]+?)(?::(?<tag>[^:/@]+))?(?:@(?<digest>.+))?$/;

/** What Flux's marker for this part would write; undefined while the policy has no such value. */
export function latestImage(policy: JsonObject | undefined, part?: ImagePart): string | undefined {
  const older = IMAGE.exec(stringAt(policy, 'status', 'latestImage') ?? '')?.groups;
  const read = (key: ImagePart): string | undefined =>
    (stringAt(policy, 'status', 'latestRef', 'name') ? stringAt(policy, 'status', 'latestRef', key) : older?.[key]) ||
    undefined;
  if (part) return read(part);
  const [name, tag, digest] = [read('name'), read('tag'), read('digest')];
  return name && (tag ?? digest) && `${name}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}
