import { generationOf } from '../../flux/status.js';
import { asObject } from '../../flux/views/common.js';
import { Draft } from '../../model/draft.js';
import { shortHash } from '../../syntax/digest.js';
import { unownedSpecFields } from '../../syntax/field-owners.js';
import type { FieldPath, JsonObject } from '../../syntax/json.js';
import { fillSlots, MASK } from '../images/image-slots.js';
import { type Pin, type PinState, pointAt, referencesOf } from './pins.js';

// Every combination is hashed. Flux's CRD has two defaults outside of lists that most releases get.
const MAX_DEFAULTS = 6;

/** Of the spec without `suspend` and the fields that fluxgate sets, going by `annotated`'s annotations. */
export function fingerprintOf(release: JsonObject, known: readonly Pin[], annotated = release): string {
  const draft = new Draft({ ...release, metadata: annotated.metadata });
  draft.apply(pointAt(referencesOf(release, known), []));
  fillSlots('HelmRelease', draft, () => MASK);
  return shortHash({ ...asObject(draft.object).spec, suspend: undefined });
}

/** For a stored release that lacks its recorded fingerprint: whether the CRD's new defaults are all that differs. */
export function onlyGainedDefaults(release: JsonObject, recorded: PinState, known: readonly Pin[]): boolean {
  // The API server adds defaults as it reads, so they raise no generation.
  if (generationOf(release) === recorded.generation) return true;

  // A suspension in an outage raises it too, and release 0.1 recorded none. But a default has no owner.
  const candidates = unownedSpecFields(release).filter(([, key]) => key !== 'values');
  return combinationsOf(candidates.slice(0, MAX_DEFAULTS)).some((fields) => {
    const draft = new Draft(release);
    for (const field of fields) draft.set(field, undefined);
    return fingerprintOf(draft.object, known) === recorded.spec;
  });
}

function combinationsOf(fields: readonly FieldPath[]): FieldPath[][] {
  const combinations: FieldPath[][] = [[]];
  for (const field of fields) combinations.push(...combinations.map((others) => [...others, field]));
  return combinations;
}
