import { REFRESH_VALUES } from '../../flux/annotations.js';
import { annotationOf } from '../../flux/metadata.js';
import { generationOf } from '../../flux/status.js';
import { asObject } from '../../flux/views/common.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { Decision } from '../../model/decision.js';
import { isOwnWrite, isResuming, type ReviewRequest } from '../../model/request.js';
import type { JsonObject } from '../../syntax/json.js';
import { type ChartProgress, followChart } from './pin-chart.js';
import { fingerprintOf, onlyGainedDefaults } from './pin-fingerprint.js';
import { type Pin, type PinnedReference, type PinState, pinStateOf, wantsPin } from './pins.js';

/** Whether the values are taken, and what is stored for that. */
export interface PinChoice extends Pick<Decision, 'state' | 'reason'> {
  /** With only the pins that still stand, and the generation from before this write. */
  readonly next: PinState;
}

/** What one write does to a pinned release, as far as the write alone tells. */
export interface PinWrite {
  readonly request: ReviewRequest;
  readonly recorded: PinState | undefined;
  /** Maps snapshots back to their sources. */
  readonly known: readonly Pin[];
  /** The state of a release that takes its values in this write. */
  readonly fresh: PinState;
  /** The fingerprint of the stored spec. */
  readonly oldSpec: string | undefined;
  /** What the author did that asks for new values, if anything. */
  readonly authorsChange: string | undefined;
}

/** `release` is the request's object as the stamps before this one left it. */
export function describeWrite(request: ReviewRequest, release: JsonObject, known: readonly Pin[]): PinWrite {
  const { object, oldObject } = request;
  const recorded = pinStateOf(oldObject);
  const oldSpec = oldObject && fingerprintOf(oldObject, known);
  const fresh = {
    pins: [],
    spec: fingerprintOf(release, known, object),
    apiVersion: asObject(object).apiVersion ?? '',
    generation: generationOf(oldObject),
    refresh: annotationOf(object, REFRESH_VALUES) ?? recorded?.refresh,
  };

  const authorsChange = (): string | undefined => {
    if (!oldObject) return 'the release is new';
    if (!recorded) return wantsPin(oldObject) ? undefined : 'the release opted in';
    if (fresh.refresh !== recorded.refresh) return `${REFRESH_VALUES} has a new value`;
    // A write that only changes which fields fluxgate sets is no edit.
    if (fresh.spec === oldSpec || fresh.spec === fingerprintOf(oldObject, known, object)) return undefined;
    return 'the spec was edited';
  };
  return { request, recorded, known, fresh, oldSpec, authorsChange: authorsChange() };
}

/** `references` are those whose sources fluxgate may read. */
export async function choosePins(
  write: PinWrite,
  references: readonly PinnedReference[],
  cluster: ClusterView,
): Promise<PinChoice> {
  const { request, recorded, fresh, authorsChange } = write;
  const chartProgress = (): Promise<ChartProgress> => followChart(request, recorded, references, cluster);
  const take = async (cause: string): Promise<PinChoice> => {
    // The values do not depend on the chart's source, and the reconciler reads it again.
    const { chart, arriving } = await chartProgress().catch((): ChartProgress => recorded ?? {});
    return taken(cause, { ...fresh, chart, arriving });
  };

  if (authorsChange) return take(authorsChange);
  if (!recorded) return take('the release opted in while it could not be pinned');
  if (hasUnseenEdit(write, recorded)) {
    if (isOwnWrite(request) || isResuming(request)) return take('an earlier edit of the spec could not take them');
    const reason = 'the leader has yet to take the values for an earlier edit of the spec';
    return { state: 'waiting', reason, next: recorded };
  }

  const next = withCurrentFingerprint(write, recorded);
  if (!isOwnWrite(request))
    return { state: 'kept', reason: 'the values are kept because the spec was not edited', next };

  const { chart, arriving, takeBecause } = await chartProgress();
  if (takeBecause) return taken(takeBecause, { ...fresh, chart, arriving });
  const reason = "the values are kept because neither the spec nor the chart's version changed";
  return { state: 'current', reason, next: { ...next, chart, arriving } };
}

function taken(cause: string, next: PinState): PinChoice {
  return { state: 'recorded', reason: `the values are taken because ${cause}`, next };
}

/** An edit that was stored while fluxgate was down, or could not read the sources. */
function hasUnseenEdit({ request, known, fresh, oldSpec }: PinWrite, recorded: PinState): boolean {
  if (recorded.apiVersion !== fresh.apiVersion || recorded.spec === oldSpec) return false;
  return !onlyGainedDefaults(request.oldObject ?? {}, recorded, known);
}

/** The recorded pins, tied to the spec as it is. Only the reconciler catches up, so that a re-apply changes nothing. */
function withCurrentFingerprint({ request, fresh, oldSpec }: PinWrite, recorded: PinState): PinState {
  const { spec, apiVersion, generation } = fresh;
  const setsOtherFields = spec !== oldSpec;
  const outOfDate = apiVersion === recorded.apiVersion && (spec !== recorded.spec || generation > recorded.generation);
  if (setsOtherFields || (outOfDate && isOwnWrite(request))) return { ...recorded, spec, apiVersion, generation };
  return recorded;
}
