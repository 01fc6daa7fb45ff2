import { latestImage } from '../../flux/image-policy.js';
import type { Kind } from '../../flux/kinds.js';
import { slotsOf, wantsImages } from '../../stamps/images/image-slots.js';
import { formatField, type JsonObject } from '../../syntax/json.js';
import type { AutomatedField } from '../automated-fields.js';
import { type ClusterReader, Forbidden, orForbidden } from '../read/cluster-reader.js';

export interface FieldStory extends Pick<AutomatedField, 'field' | 'line' | 'value' | 'policy'> {
  /** What the policy gives now. Null when it gives nothing, and absent when the user may not read it. */
  readonly latest?: string | null;
}

export function fieldsOf(kind: Kind, object: JsonObject, reader: ClusterReader): Promise<FieldStory[]> {
  const slots = wantsImages(object) ? slotsOf(kind, object) : [];
  const stories = slots.map(async ({ field, line, value = null, reference, policy }) => {
    const live = await orForbidden(reader.get('ImagePolicy', policy.namespace, policy.name));
    const latest = live instanceof Forbidden ? undefined : (latestImage(live, policy.part) ?? null);
    return { field: formatField(field), line, value, policy: reference, latest };
  });
  return Promise.all(stories);
}
