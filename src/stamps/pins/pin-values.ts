import { isDeepStrictEqual } from 'node:util';
import { PIN_VALUES, PINNED_VALUES, REQUESTED_AT } from '../../flux/annotations.js';
import { chartSourceOf } from '../../flux/chart-version.js';
import { annotationField, annotationOf, nameOf } from '../../flux/metadata.js';
import type { ClusterView } from '../../model/cluster-view.js';
import { annotate, type Decision, decision, type Edit } from '../../model/decision.js';
import { Draft } from '../../model/draft.js';
import { isOwnWrite, type ReviewRequest } from '../../model/request.js';
import { needsServe, type Stamp, type StampInput } from '../../model/stamp.js';
import { requestReconcile } from '../upgrades/reconcile-request.js';
import { standingStateOf } from './lapsed-pins.js';
import { choosePins, describeWrite } from './pin-choice.js';
import { type Alias, aliasesAmong } from './pin-lookalikes.js';
import {
  awaitedSnapshots,
  type Faults,
  forbiddenSecret,
  guessedAliases,
  missingSources,
  unpinnedSecrets,
} from './pin-warnings.js';
import {
  formatPinState,
  type Pin,
  type PinState,
  pinStateOf,
  pointAt,
  referencesOf,
  sameSource,
  type PinnedReference,
  wantsPin,
} from './pins.js';
import { mayPin } from './snapshot-pins.js';
import { readable, takeSnapshots } from './take-snapshots.js';

const OPT_IN = annotationField(PIN_VALUES);

/** Points `valuesFrom` at immutable copies, which are taken again only when the release or its chart's version changes. */
export const pinValues: Stamp = {
  id: 'pin-values',
  kinds: ['HelmRelease'],
  optedIn: wantsPin,

  readAhead(request, policy, cluster) {
    const { object, namespace } = request;
    if (!wantsPin(object) || !policy.stamps.pinValues || !asksForValues(request)) return;
    const sources = readable(referencesOf(object, knownPins(request)), policy);
    const reads = sources.map(({ kind, source }) => cluster.get(kind, namespace, source));
    const chartSource = chartSourceOf(object, namespace);
    if (chartSource) reads.push(cluster.get(...chartSource));
    void Promise.allSettled(reads);
  },

  restore({ request, policy, cluster }) {
    if (!wantsPin(request.object) || !policy.stamps.pinValues || !cluster) return [];
    return record(referencesOf(request.object, knownPins(request)), standingStateOf(request.oldObject));
  },

  decide(input) {
    const { request, policy, cluster } = input;
    const { object, oldObject } = request;
    if (!wantsPin(object)) {
      const pinned = pinStateOf(oldObject) ? referencesOf(object, knownPins(request)) : [];
      return decision('unused', 'its values are not pinned', record(pinned, undefined));
    }
    if (!policy.stamps.pinValues) {
      const message = 'the operator has switched pinning off, so values are not pinned; remove this annotation';
      const unpinned = record(referencesOf(object, knownPins(request)), undefined);
      const severity = wantsPin(oldObject) ? 'warn' : 'deny';
      return { ...decision('failed', message, unpinned), faults: [{ field: OPT_IN, message, severity }] };
    }
    return cluster ? decidePins(input, cluster) : needsServe(OPT_IN, 'values are not pinned');
  },
};

async function decidePins(input: StampInput, cluster: ClusterView): Promise<Decision> {
  const { request, policy } = input;
  const aliases = await findAliases(input, cluster);
  const known = [...knownPins(request), ...aliases];
  const references = referencesOf(request.object, known);
  const write = describeWrite(request, input.object, known, ownAmong(aliases, request));
  const warnings = (next?: PinState): Faults => [...guessedAliases(aliases), ...missingSources(references, next)];
  const allowed = references.filter((reference) => mayPin(reference, policy));
  const forbidden = references.filter((reference) => !mayPin(reference, policy));
  try {
    // Where the operator has withdrawn the right, a Secret is read as it is: nothing could ever take it again.
    const [secret] = forbidden;
    if (secret && (write.authorsChange || !write.recorded)) throw new Error(forbiddenSecret(secret));

    const { state, reason, next, restored = [] } = await choosePins(write, readable(references, policy), cluster);
    const { pins, snapshots } = await takeSnapshots(request, cluster, allowed, next.pins);
    const movesSpec = changesSpec(input, pointAt(references, pins));
    const stored = { ...next, pins, generation: next.generation + (movesSpec ? 1 : 0) };
    return {
      ...decision(state, reason, [
        ...record(references, stored),
        ...(movesSpec ? askForSign(input, write.recorded, stored) : []),
      ]),
      isBaseline: state === 'current' && !movesSpec && onlyCompletesPins(write.recorded, stored),
      snapshots: [...snapshots, ...restored.flatMap(({ snapshot }) => (snapshot ? [snapshot] : []))],
      faults: [...warnings(stored), ...unpinnedSecrets(forbidden), ...awaitedSnapshots(restored)],
    };
  } catch (error) {
    const message = `values cannot be pinned: ${(error as Error).message}`;
    // Only a write that asks for new values is refused.
    const severity = write.authorsChange ? 'deny' : 'warn';
    const faults: Faults = [{ field: OPT_IN, message, severity }, ...warnings(write.recorded)];
    return { ...decision('failed', message, record(references, write.recorded)), faults };
  }
}

/**
 * Maps snapshots back to their sources; the stored pins come last, and win. The written object has pins of its own when
 * it is restored from a backup, and when the API server calls the webhook a second time for one write.
 */
function knownPins({ object, oldObject }: ReviewRequest): readonly Pin[] {
  return [object, oldObject].flatMap((release) => pinStateOf(release)?.pins ?? []);
}

function asksForValues(request: ReviewRequest): boolean {
  if (isOwnWrite(request)) return false;
  try {
    return describeWrite(request, request.object, knownPins(request)).authorsChange !== undefined;
  } catch {
    // The stamp meets the same error, and reports it.
    return false;
  }
}

function findAliases({ request, policy }: StampInput, cluster: ClusterView): Promise<Alias[]> {
  const { object, oldObject, namespace } = request;
  const known = knownPins(request);
  const settled = known.filter(({ snapshot }) => snapshot);
  const references = readable(referencesOf(object, known), policy);
  const unpinned = references.filter((reference) => !settled.some(sameSource(reference)));
  const hasLostState = wantsPin(oldObject) && !pinStateOf(oldObject);
  const stored = hasLostState ? readable(referencesOf(oldObject, []), policy) : [];
  return aliasesAmong([...unpinned, ...stored], namespace, cluster);
}

function ownAmong(aliases: readonly Alias[], { object }: ReviewRequest): Pin[] {
  const own = aliases.filter(({ release }) => release === nameOf(object));
  return own.map(({ kind, source, snapshot }) => ({ kind, source, snapshot }));
}

/** Whether the pins of an earlier fluxgate gain their versions, and nothing else moves. */
function onlyCompletesPins(recorded: PinState | undefined, stored: PinState): boolean {
  if (!recorded || recorded.pins.some(({ version }) => version)) return false;
  return formatPinState({ ...stored, pins: recorded.pins }) === formatPinState(recorded);
}

/** While a chart is held, helm-controller's answer to a request is the one sign that it has read the new values. */
function askForSign({ object, request }: StampInput, recorded: PinState | undefined, stored: PinState): Edit[] {
  if (!recorded?.chart || !stored.chart?.source.startsWith('HelmChart/')) return [];
  const mayBeHeld = recorded.chart.version !== stored.chart.version || recorded.arriving !== undefined;
  const isAsked = annotationOf(object, REQUESTED_AT) !== annotationOf(request.oldObject, REQUESTED_AT);
  return mayBeHeld && !isAsked ? [requestReconcile(request, stored.chart.version)] : [];
}

/** No later stamp changes the spec, so this is what the API server will count as a new generation. */
function changesSpec({ object, request }: StampInput, edits: readonly Edit[]): boolean {
  const draft = new Draft(object);
  draft.apply(edits);
  return !isDeepStrictEqual(draft.object.spec, request.oldObject?.spec);
}

/** Without a state, the references go back to their sources. */
function record(references: readonly PinnedReference[], state: PinState | undefined): Edit[] {
  return [...pointAt(references, state?.pins ?? []), annotate(PINNED_VALUES, state && formatPinState(state))];
}
