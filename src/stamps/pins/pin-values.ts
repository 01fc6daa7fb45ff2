import { isDeepStrictEqual } from 'node:util';
import { PIN_VALUES, PINNED_VALUES } from '../../flux/annotations.js';
import { chartSourceOf } from '../../flux/chart-version.js';
import { annotationField, nameOf } from '../../flux/metadata.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { Policy } from '../../model/policy.js';
import { isOwnWrite, type ReviewRequest } from '../../model/request.js';
import { needsServe, type Stamp, type StampContext } from '../../model/stamp.js';
import type { JsonObject } from '../../syntax/json.js';
import { decidePins, describeWrite, type PinDecision } from './pin-decision.js';
import { aliasesAmong } from './pin-lookalikes.js';
import {
  formatPinState,
  type Pin,
  type PinState,
  pinStateOf,
  pointAt,
  referencesOf,
  sameSource,
  type ValuesReference,
  wantsPin,
} from './pins.js';
import { snapshotName, snapshotOf, versionOf } from './snapshot.js';

const OPT_IN = annotationField(PIN_VALUES);
// Each costs two reads and a write inside one review.
const MAX_REFERENCES = 100;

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

  async apply(context) {
    const { request, draft, policy, cluster, report } = context;
    const { object, oldObject } = request;
    const recorded = pinStateOf(oldObject);
    const asWritten = referencesOf(object, knownPins(request));
    if (!wantsPin(object)) return record(context, recorded ? asWritten : [], undefined);
    if (!policy.stamps.pinValues) {
      const message = 'the operator has switched pinning off, so values are not pinned; remove this annotation';
      report(wantsPin(oldObject) ? 'warn' : 'deny', { field: OPT_IN, message });
      return record(context, asWritten, undefined);
    }
    if (!cluster) return report('warn', needsServe(OPT_IN, 'values are not pinned'));

    // Whatever fails below, a write that is let through keeps the pins that it had.
    record(context, asWritten, recorded);

    const known = [...knownPins(request), ...(await findAliases(context, cluster, asWritten))];
    const references = referencesOf(object, known);
    const write = describeWrite(request, draft.object, known);
    let next: PinState | undefined;
    try {
      const decision = await decidePins(write, readable(references, policy), cluster);
      next = await carryOut(context, cluster, references, decision);
    } catch (error) {
      // Only a write that asks for new values is refused.
      const message = `values cannot be pinned: ${(error as Error).message}`;
      report(write.authorsChange && !policy.audit ? 'deny' : 'warn', { field: OPT_IN, message });
      next = recorded;
    }
    record(context, references, next);
    if (next) warnOfMissingSources(context, references, next);
  },
};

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

/** Leaves out what `completePins` refuses to read. */
function readable(references: readonly ValuesReference[], policy: Policy): ValuesReference[] {
  if (references.length > MAX_REFERENCES) return [];
  return references.filter(({ kind }) => kind !== 'Secret' || policy.pinSecrets);
}

async function findAliases(
  { request, policy, report }: StampContext,
  cluster: ClusterView,
  references: readonly ValuesReference[],
): Promise<Pin[]> {
  const settled = knownPins(request).filter(({ snapshot }) => snapshot);
  const unpinned = readable(references, policy).filter((reference) => !settled.some(sameSource(reference)));
  const aliases = await aliasesAmong(unpinned, request.namespace, cluster);
  for (const { kind, source, snapshot, guessed } of aliases) {
    const message = `${kind} ${snapshot} does not exist, and is taken for a lost snapshot of ${source}; write ${source}`;
    if (guessed) report('warn', { field: ['spec', 'valuesFrom'], message });
  }
  return aliases;
}

/** Takes the snapshots that the decision lacks, and returns the state to store. */
async function carryOut(
  context: StampContext,
  cluster: ClusterView,
  references: readonly ValuesReference[],
  { state }: PinDecision,
): Promise<PinState> {
  const { request, draft } = context;
  const pins = await completePins(context, cluster, references, state.pins);
  pointAt(draft, references, pins);
  // No later stamp changes the spec, so this is what the API server will count.
  const changesSpec = !isDeepStrictEqual(draft.object.spec, request.oldObject?.spec);
  return { ...state, pins, generation: state.generation + (changesSpec ? 1 : 0) };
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

/** Without a state, the references go back to their sources. */
function record({ draft }: StampContext, references: readonly ValuesReference[], state: PinState | undefined): void {
  pointAt(draft, references, state?.pins ?? []);
  draft.annotate(PINNED_VALUES, state && formatPinState(state));
}

function warnOfMissingSources({ report }: StampContext, references: readonly ValuesReference[], state: PinState): void {
  for (const reference of references) {
    const pin = state.pins.find(sameSource(reference));
    if (!pin || pin.snapshot) continue;
    const message = `${reference.kind} ${reference.source} does not exist yet; it is pinned when it appears`;
    report('warn', { field: reference.field, message });
  }
}
