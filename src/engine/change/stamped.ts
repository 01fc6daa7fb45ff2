import { PINNED_VALUES } from '../../flux/annotations.js';
import { chartSourceOf, writtenVersionOf } from '../../flux/chart-version.js';
import { kindOf } from '../../flux/kinds.js';
import { nameOf, namespaceOf } from '../../flux/metadata.js';
import { annotate } from '../../model/decision.js';
import { Draft } from '../../model/draft.js';
import type { Policy } from '../../model/policy.js';
import type { BuiltRelease } from '../../model/release.js';
import type { ReviewRequest } from '../../model/request.js';
import { fillSlots, MASK } from '../../stamps/images/image-slots.js';
import { describeWrite } from '../../stamps/pins/pin-choice.js';
import { formatPinState, wantsPin } from '../../stamps/pins/pins.js';
import type { JsonObject } from '../../syntax/json.js';
import { ONLY_STAMPS, review } from '../review.js';
import type { ReleasePair } from './cause.js';

// The stamps are asked what they would make of Flux's write of the new HelmRelease over the old.

function writeOf(object: JsonObject, oldObject?: JsonObject): ReviewRequest {
  return { kind: 'HelmRelease', namespace: namespaceOf(object), name: nameOf(object), object, oldObject };
}

/** The ids of the stamps that would ask Flux for an upgrade. */
export async function requestingStamps({ before, after, policy }: ReleasePair): Promise<string[]> {
  const [old = {}, object = {}] = [before, after].map(({ definition }) => withoutImageSlots(definition.value, policy));
  const { decisions } = await review(writeOf(object, old), policy, ONLY_STAMPS);
  return decisions.filter(({ state }) => state === 'requested').map(({ stamp }) => stamp);
}

/** Whether the release's `valuesFrom` stay at their snapshots through this change. */
export function keepsPinnedValues({ before, after, policy }: ReleasePair): boolean {
  const old = before.definition.value;
  const object = after.definition.value;
  if (!policy.stamps.pinValues || !wantsPin(old) || !wantsPin(object)) return false;
  const stored = new Draft(old);
  stored.apply([annotate(PINNED_VALUES, formatPinState(describeWrite(writeOf(old), old, []).fresh))]);
  const { authorsChange } = describeWrite(writeOf(object, stored.object), object, []);
  return authorsChange === undefined && versionOutside(before) === versionOutside(after);
}

/** The chart's version, where it is written outside the release. */
function versionOutside({ definition, chart }: BuiltRelease): string | undefined {
  const [kind] = chartSourceOf(definition.value, namespaceOf(definition.value)) ?? [];
  if (!kind || !chart) return undefined;
  const status = { observedChartName: chart.name, artifact: { revision: chart.version } };
  return writtenVersionOf(kind, kind === 'HelmChart' ? { spec: chart.spec, status } : chart.owner);
}

/** With one and the same value in each field that an ImagePolicy sets, since what Git has there does not count. */
export function withoutImageSlots(release: JsonObject, { stamps }: Policy): JsonObject {
  if (!stamps.images) return release;
  const draft = new Draft(release);
  fillSlots(kindOf(release) ?? 'HelmRelease', draft, () => MASK);
  return draft.object;
}
