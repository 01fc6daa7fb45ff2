import { REFRESH_VALUES } from '../../flux/annotations.js';
import { annotationOf } from '../../flux/metadata.js';
import { generationOf } from '../../flux/status.js';
import { asObject } from '../../flux/views/common.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { Decision } from '../../model/decision.js';
import { isOwnWrite, isResuming, type ReviewRequest } from '../../model/request.js';
import type { JsonObject } from '../../syntax/json.js';
import { standingStateOf } from './lapsed-pins.js';
import { type ChartProgress, followChart } from './pin-chart.js';
import { fingerprintOf, onlyGainedDefaults } from './pin-fingerprint.js';
import {
  namesSnapshot,
  type Pin,
  type PinnedReference,
  type PinState,
  pinStateOf,
  sameSource,
  wantsPin,
} from './pins.js';
import { type Restored, restorePins } from './restored-pins.js';

/** Whether the values are taken, and what is stored for that. */
export interface PinChoice extends Pick<Decision, 'state' | 'reason'> {
  /** With only the pins that still stand, and the generation from before this write. */
  readonly next: PinState;
  /** Those of them that a new release has brought from a backup. */
  readonly restored?: readonly Restored[];
}

/** What one write does to a pinned release, as far as the write alone tells. */
export interface PinWrite {
  readonly request: ReviewRequest;
  /** With only the pins that have not lapsed. */
  readonly recorded: PinState | undefined;
  /** The release's own snapshots that it names with no state to say so. */
  readonly unrecorded: readonly Pin[];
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
export function describeWrite(
  request: ReviewRequest,
  release: JsonObject,
  known: readonly Pin[],
  unrecorded: readonly Pin[] = [],
): PinWrite {
  const { object, oldObject } = request;
  const recorded = oldObject && storedStateOf(oldObject, known, unrecorded);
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
  return { request, recorded, unrecorded, known, fresh, oldSpec, authorsChange: authorsChange() };
}

/** A stored release runs on the snapshots that it names, also when it was restored without its state. */
function storedStateOf(release: JsonObject, known: readonly Pin[], unrecorded: readonly Pin[]): PinState | undefined {
  const state = standingStateOf(release);
  const named = unrecorded.filter((pin) => namesSnapshot(release, pin) && !state?.pins.some(sameSource(pin)));
  if (state) return { ...state, pins: [...state.pins, ...named] };
  if (named.length === 0 || !wantsPin(release)) return undefined;
  return {
    pins: named,
    spec: fingerprintOf(release, known),
    apiVersion: asObject(release).apiVersion ?? '',
    generation: generationOf(release),
    refresh: annotationOf(release, REFRESH_VALUES),
  };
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

  const restoration = request.oldObject ? undefined : await chooseRestored(write, references, cluster);
  if (restoration) return restoration;
  if (authorsChange) return take(authorsChange);
  if (!recorded) return take('the release opted in while it could not be pinned');
  if (await hasUnseenEdit(write, recorded, cluster)) {
    if (isOwnWrite(request) || isResuming(request)) return take('an earlier edit of the spec could not take them');
    const reason = 'the leader has yet to take the values for an earlier edit of the spec';
    return { state: 'waiting', reason, next: recorded };
  }

  const next = withCurrentFingerprint(write, recorded);
  const hasLapsed = (pinStateOf(request.oldObject)?.pins ?? []).some((pin) => !recorded.pins.some(sameSource(pin)));
  const keep = (state: PinChoice['state'], cause: string, kept: PinState): PinChoice => {
    const because = hasLapsed ? 'they are as Flux has read them since a write that fluxgate did not see' : cause;
    return { state, reason: `the values are kept because ${because}`, next: kept };
  };
  if (!isOwnWrite(request)) return keep('kept', 'the spec was not edited', next);

  const { chart, arriving, takeBecause } = await chartProgress();
  if (takeBecause) return taken(takeBecause, { ...fresh, chart, arriving });
  return keep('current', "neither the spec nor the chart's version changed", { ...next, chart, arriving });
}

/** For a new release that names its snapshots. Undefined when it keeps none, as when it was edited since its backup. */
async function chooseRestored(
  { request, unrecorded, known, fresh }: PinWrite,
  references: readonly PinnedReference[],
  cluster: ClusterView,
): Promise<PinChoice | undefined> {
  const brought = pinStateOf(request.object);
  if (brought && brought.refresh !== (fresh.refresh ?? brought.refresh)) return undefined;
  const differs = brought?.apiVersion === fresh.apiVersion && brought.spec !== fresh.spec;
  if (differs && !(await onlyGainedDefaults(request.object, brought, known, cluster))) return undefined;

  const pins = [...(brought?.pins ?? []), ...unrecorded].filter((pin) => references.some(sameSource(pin)));
  const restored = await restorePins(request, pins, cluster);
  if (restored.length === 0) return undefined;
  const { chart, arriving, refresh = fresh.refresh } = brought ?? {};
  const next = { ...fresh, pins: restored.map(({ pin }) => pin), refresh, chart, arriving };
  return { state: 'recorded', reason: 'the values are kept because the release is restored', next, restored };
}

function taken(cause: string, next: PinState): PinChoice {
  return { state: 'recorded', reason: `the values are taken because ${cause}`, next };
}

/** An edit that was stored while fluxgate was down, or could not read the sources. */
async function hasUnseenEdit(write: PinWrite, recorded: PinState, cluster: ClusterView): Promise<boolean> {
  const { request, known, fresh, oldSpec } = write;
  if (recorded.apiVersion !== fresh.apiVersion || recorded.spec === oldSpec) return false;
  // The API server adds defaults as it reads, so they raise no generation. A suspension in an outage does.
  if (fresh.generation === recorded.generation) return false;
  return !(await onlyGainedDefaults(request.oldObject ?? {}, recorded, known, cluster));
}

/** The recorded pins, tied to the spec as it is. Only the reconciler catches up, so that a re-apply changes nothing. */
function withCurrentFingerprint({ request, fresh, oldSpec }: PinWrite, recorded: PinState): PinState {
  const { spec, apiVersion, generation } = fresh;
  const setsOtherFields = spec !== oldSpec;
  const outOfDate =
    apiVersion === recorded.apiVersion && (spec !== recorded.spec || generation !== recorded.generation);
  if (setsOtherFields || (outOfDate && isOwnWrite(request))) return { ...recorded, spec, apiVersion, generation };
  return recorded;
}
