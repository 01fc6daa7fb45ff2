import { isDeepStrictEqual } from 'node:util';
import { isBetaVersion } from '../../flux/kinds.js';
import { postRenderersDigest } from '../../flux/post-renderers.js';
import { type FieldPath, valueAt } from '../../syntax/json.js';
import { type Cause, missed, type ReleasePair, upgradeFor } from './cause.js';
import { requestingStamps, withoutImageSlots } from './stamped.js';

/** The fields besides the chart and the values that decide what is rendered. */
export async function specCauses(pair: ReleasePair): Promise<Cause[]> {
  const { before, after, policy } = pair;
  const { definition } = after;
  const [old, release] = [before, after].map((side) => withoutImageSlots(side.definition.value, policy));
  if (isDeepStrictEqual(old?.spec, release?.spec)) return [];
  const requesting = await requestingStamps(pair);
  const differs = (key: string): boolean =>
    !isDeepStrictEqual(valueAt(old, 'spec', key), valueAt(release, 'spec', key));

  const causeOf = (key: string, text: string, { isTracked, stamp }: { isTracked: boolean; stamp?: string }): Cause => {
    const field: FieldPath = ['spec', key];
    const at = { object: definition, field };
    if (isTracked) return upgradeFor({ text, at }, pair);
    if (stamp && requesting.includes(stamp))
      return upgradeFor({ text: `${text}, which fluxgate's webhook passes on`, at }, pair);
    return missed({ text: `${text}, which Flux does not follow; switch stamps.postRenderers on`, at });
  };

  const causes: Cause[] = [];
  if (postRenderersDigest(old) !== postRenderersDigest(release)) {
    causes.push(
      causeOf('postRenderers', 'a post-renderer', { isTracked: !isBetaVersion(release), stamp: 'post-renderers' }),
    );
  }
  if (differs('postRenderStrategy'))
    causes.push(
      causeOf('postRenderStrategy', 'postRenderStrategy', { isTracked: false, stamp: 'post-render-strategy' }),
    );
  if (differs('commonMetadata')) causes.push(causeOf('commonMetadata', 'commonMetadata', { isTracked: true }));
  return causes;
}
