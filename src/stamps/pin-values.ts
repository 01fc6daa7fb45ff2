import { PIN_VALUES, PINNED_VALUES, REFRESH_VALUES } from '../flux/annotations.js';
import { annotationField, annotationOf, nameOf } from '../flux/metadata.js';
import type { ClusterView } from '../review/cluster-view.js';
import { Draft } from '../review/draft.js';
import { isOwnWrite } from '../review/request.js';
import { shortHash } from '../syntax/digest.js';
import { type JsonObject, objectAt, stringAt } from '../syntax/json.js';
import { fillSlots, MASK } from './image-slots.js';
import {
  type Pin,
  type PinState,
  pinStateOf,
  referencesOf,
  sameSource,
  type ValuesReference,
  wantsPin,
} from './pins.js';
import { snapshotName, snapshotOf, versionOf } from './snapshot.js';
import { needsServe, type Stamp, type StampContext } from './stamp.js';

const OPT_IN = annotationField(PIN_VALUES);
// Each costs a read and a write inside one review.
const MAX_REFERENCES = 100;

/** Points `valuesFrom` at immutable copies, which are taken again only when the release itself changes. */
export const pinValues: Stamp = {
  id: 'pin-values',
  kinds: ['HelmRelease'],
  optedIn: wantsPin,
  async apply(context) {
    const { request, draft, policy, cluster, report } = context;
    const { object, oldObject } = request;
    const recorded = pinStateOf(oldObject);
    // A release restored from a backup brings its own map from snapshots to sources.
    const known = (recorded ?? pinStateOf(object))?.pins ?? [];
    const unpin = (): void => {
      if (recorded || wantsPin(object)) pointAt(draft, referencesOf(object, known), []);
      draft.annotate(PINNED_VALUES, undefined);
    };
    if (!wantsPin(object)) return unpin();
    if (!policy.stamps.pinValues) {
      const message = 'the operator has switched pinning off, so values are not pinned; remove this annotation';
      report(wantsPin(oldObject) ? 'warn' : 'deny', { field: OPT_IN, message });
      return unpin();
    }
    if (!cluster) return report('warn', needsServe(OPT_IN, 'values are not pinned'));

    const references = referencesOf(object, known);
    const { state, byAuthor } = nextState(context, recorded, known);
    let next: PinState | undefined;
    try {
      next = { ...state, pins: await completePins(context, cluster, references, state.pins) };
    } catch (error) {
      // Only a write that asks for new values is refused; suspending and the like must pass.
      const message = `values cannot be pinned: ${(error as Error).message}`;
      report(byAuthor && !policy.audit ? 'deny' : 'warn', { field: OPT_IN, message });
      next = recorded;
    }
    if (!next) return unpin();

    pointAt(draft, references, next.pins);
    draft.annotate(PINNED_VALUES, JSON.stringify(next));
    for (const reference of references) {
      if (next.pins.find(sameSource(reference))?.snapshot) continue;
      const message = `${reference.kind} ${reference.source} does not exist yet; it is pinned when it appears`;
      report('warn', { field: reference.field, message });
    }
  },
};

/** The state after this write, with only those pins that still stand. */
function nextState(
  { request, draft }: StampContext,
  recorded: PinState | undefined,
  known: readonly Pin[],
): { state: PinState; byAuthor: boolean } {
  const { object, oldObject } = request;
  const spec = authorsSpec(draft.object, object, known);
  const apiVersion = stringAt(object, 'apiVersion') ?? '';
  const refresh = annotationOf(object, REFRESH_VALUES) ?? recorded?.refresh;
  const fresh = { pins: [], spec, apiVersion, refresh };
  if (!oldObject || !recorded) return { state: fresh, byAuthor: !wantsPin(oldObject) };

  const oldSpec = authorsSpec(oldObject, oldObject, known);
  const edited = spec !== oldSpec && spec !== authorsSpec(oldObject, object, known);
  if (edited || refresh !== recorded.refresh) return { state: fresh, byAuthor: true };

  const editedInOutage = recorded.apiVersion === apiVersion && recorded.spec !== oldSpec;
  if (editedInOutage) return { state: isOwnWrite(request) ? fresh : recorded, byAuthor: false };
  // These differ when the write changed which fields fluxgate sets.
  return { state: spec === oldSpec ? recorded : { ...fresh, pins: recorded.pins }, byAuthor: false };
}

/** A fingerprint of the spec without `suspend` and the fields that fluxgate sets, going by `annotated`'s annotations. */
function authorsSpec(release: JsonObject, annotated: JsonObject, known: readonly Pin[]): string {
  const draft = new Draft({ ...release, metadata: annotated.metadata });
  pointAt(draft, referencesOf(release, known), []);
  fillSlots('HelmRelease', draft, () => MASK);
  return shortHash({ ...objectAt(draft.object, 'spec'), suspend: undefined });
}

async function completePins(
  { request, policy, snapshots }: StampContext,
  cluster: ClusterView,
  references: readonly ValuesReference[],
  standing: readonly Pin[],
): Promise<Pin[]> {
  if (references.length > MAX_REFERENCES) throw new Error(`valuesFrom has more than ${MAX_REFERENCES} entries`);
  const release = nameOf(request.object) || request.name;
  const taken: JsonObject[] = [];

  const pin = async (reference: ValuesReference): Promise<Pin> => {
    const { kind, source } = reference;
    const earlier = standing.find(sameSource(reference));
    if (earlier && (earlier.snapshot || !isOwnWrite(request))) return earlier;
    if (kind === 'Secret' && !policy.pinSecrets) {
      throw new Error(`${source} is a Secret; ask the operator to set pinValues.secrets, or remove this annotation`);
    }
    const live = await cluster.get(kind, request.namespace, source);
    if (live) taken.push(snapshotOf(release, kind, live));
    const required = references.filter(sameSource(reference)).some(({ optional }) => !optional);
    return {
      kind,
      source,
      snapshot: live || !required ? snapshotName(release, kind, source, versionOf(live)) : undefined,
    };
  };

  const distinct = references.filter((reference) => references.find(sameSource(reference)) === reference);
  const pins = await Promise.all(distinct.map(pin));
  snapshots.push(...taken);
  return pins;
}

function pointAt(draft: Draft, references: readonly ValuesReference[], pins: readonly Pin[]): void {
  for (const reference of references)
    draft.set(reference.field, pins.find(sameSource(reference))?.snapshot ?? reference.source);
}
