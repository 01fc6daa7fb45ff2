import { Draft } from '../../model/draft.js';
import type { ReviewRequest } from '../../model/request.js';
import { shortHash } from '../../syntax/digest.js';
import type { JsonObject } from '../../syntax/json.js';
import { setSlots, type Slot, slotsOf, wantsImages } from './image-slots.js';
import { imageStateOf } from './image-state.js';
import { seenValuesOf } from './seen-values.js';

/**
 * The stamped object with the manifest's values back in the fields that follow a policy, as far as this write is the
 * first to bring them. Undefined when the stamp overwrote no such value.
 */
export function withOverwrittenValues(request: ReviewRequest, stamped: JsonObject): JsonObject | undefined {
  const { kind, object, oldObject } = request;
  if (!wantsImages(object)) return undefined;
  const { followed } = imageStateOf(oldObject);
  const seen = seenValuesOf(oldObject);
  const isNew = ({ reference, value }: Slot): boolean => {
    if (!followed.has(reference)) return true;
    if (value === undefined || value === followed.get(reference)) return false;
    // Without a record, any value may be one that Git has had all along.
    return seen.get(reference)?.includes(shortHash(value)) === false;
  };

  const draft = new Draft(stamped);
  const values = new Map<Slot, string>();
  for (const slot of slotsOf(kind, object).filter(isNew)) {
    if (slot.value === undefined) draft.set(slot.field, undefined);
    else values.set(slot, slot.value);
  }
  setSlots(draft, values);
  return draft.patch.length > 0 ? draft.object : undefined;
}
