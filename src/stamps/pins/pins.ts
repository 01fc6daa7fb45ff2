import { PIN_VALUES, PINNED_VALUES } from '../../flux/annotations.js';
import { annotationOf, stateOf } from '../../flux/metadata.js';
import { fieldOf, isSet, listOf, number, shape, text } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { Edit } from '../../model/decision.js';
import type { FieldPath } from '../../syntax/json.js';
import { append } from '../../syntax/lists.js';
import { isNamedAfter, isSourceKind, type SourceKind } from './snapshot.js';

export interface Pin {
  readonly kind: SourceKind;
  readonly source: string;
  /** Absent while a required source does not exist. For an absent optional one, it names nothing. */
  readonly snapshot?: string;
  /** Of the snapshot's origin. Absent in a pin from an earlier fluxgate, until the leader has read its snapshot. */
  readonly version?: string;
  /** Of what the release reads from a ConfigMap's snapshot, to make that again if it is lost. */
  readonly digest?: string;
  /** The keys whose entries the author made optional, and that are not while the snapshot stands behind them. */
  readonly required?: readonly string[];
}

export interface PinState {
  readonly pins: readonly Pin[];
  /** The author's spec when the values were taken, to notice an edit made in an outage. */
  readonly spec: string;
  /** API versions differ in their defaults, so `spec` compares only within this one. */
  readonly apiVersion: string;
  /** The last value of `fluxgate.dev/refresh-values`. */
  readonly refresh?: string;
  /** The release's generation that `spec` stands for. While that holds, another fingerprint is no edit. */
  readonly generation: number;
  /** For a chart whose version is written outside the release: `KIND/NAMESPACE/NAME`, and `CHART@VERSION`. */
  readonly chart?: { readonly source: string; readonly version: string };
  /** From a move of that version until it is deployed and these Kustomizations have applied their revision. */
  readonly arriving?: { readonly appliers: readonly string[] };
}

export interface PinnedReference {
  /** Of its name. */
  readonly field: FieldPath;
  readonly kind: SourceKind;
  readonly source: string;
  readonly key: string;
  /** As the author wrote it. */
  readonly optional: boolean;
}

/** What a release reads from one source. */
export interface Reading {
  /** Sorted. */
  readonly keys: readonly string[];
  /** Whether Flux would go on without the source. */
  readonly optional: boolean;
}

export function wantsPin(release: unknown): boolean {
  return annotationOf(release, PIN_VALUES) === 'true';
}

const storedPin = shape({
  kind: text,
  source: text,
  snapshot: text,
  version: text,
  digest: text,
  required: listOf(text),
});
const asPinState = shape({
  pins: listOf(storedPin),
  spec: text,
  apiVersion: text,
  refresh: text,
  generation: number,
  chart: shape({ source: text, version: text }),
  arriving: shape({ appliers: listOf(text) }),
}).view;

export function pinStateOf(release: unknown): PinState | undefined {
  const state = asPinState(stateOf(release, PINNED_VALUES));
  if (!isSet(state)) return undefined;
  const { spec = '', apiVersion = '', refresh, generation = 1 } = state;
  const pins = state.pins.flatMap(({ kind, source, snapshot, version, digest, required }): Pin | [] => {
    // A forged state must not pass one object off as the snapshot of another.
    if (!isSourceKind(kind) || !source || (snapshot !== undefined && !isNamedAfter(snapshot, source))) return [];
    const keys = required.filter((key) => key !== undefined);
    return { kind, source, snapshot, version, digest, required: keys.length > 0 ? keys : undefined };
  });
  const { source, version } = state.chart;
  const chart = source && version ? { source, version } : undefined;
  const appliers = state.arriving.appliers.filter((applier) => applier !== undefined);
  return {
    pins,
    spec,
    apiVersion,
    refresh,
    generation,
    chart,
    arriving: isSet(state.arriving) ? { appliers } : undefined,
  };
}

/** One text for one state. The first generation is left out, so that a state of release 0.1 reads back unchanged. */
export function formatPinState({ pins, spec, apiVersion, refresh, generation, chart, arriving }: PinState): string {
  const laterGeneration = generation > 1 ? generation : undefined;
  return JSON.stringify({ pins, spec, apiVersion, refresh, generation: laterGeneration, chart, arriving });
}

/** The `valuesFrom` entries as the author wrote them: with snapshots mapped back to their sources. */
export function referencesOf(release: unknown, pins: readonly Pin[]): PinnedReference[] {
  const bySnapshot = new Map<string, Pin[]>();
  for (const pin of pins) append(bySnapshot, `${pin.kind}/${pin.snapshot ?? ''}`, pin);
  return asRelease(release).spec.valuesFrom.flatMap((entry) => {
    const { kind, name } = entry;
    if (!isSourceKind(kind) || !name) return [];
    const key = entry.valuesKey || 'values.yaml';
    const behind = bySnapshot.get(`${kind}/${name}`) ?? [];
    const optional = entry.optional === true || behind.some(({ required }) => required?.includes(key));
    return { field: fieldOf(entry, 'name'), kind, source: behind.at(-1)?.source ?? name, key, optional };
  });
}

export function readingOf(pin: Pin, references: readonly PinnedReference[]): Reading {
  const entries = references.filter(sameSource(pin));
  const keys = [...new Set(entries.map(({ key }) => key))].sort();
  return { keys, optional: entries.every(({ optional }) => optional) };
}

/** A reference without a snapshot among the pins becomes what the author wrote. */
export function pointAt(references: readonly PinnedReference[], pins: readonly Pin[]): Edit[] {
  return references.flatMap((reference) => {
    const { field, source, key, optional } = reference;
    const pin = pins.find(sameSource(reference));
    const name = { field, value: pin?.snapshot ?? source };
    if (!optional) return name;
    return [name, { field: [...field.slice(0, -1), 'optional'], value: !pin?.required?.includes(key) }];
  });
}

export function namesSnapshot(release: unknown, { kind, snapshot }: Pick<Pin, 'kind' | 'snapshot'>): boolean {
  return asRelease(release).spec.valuesFrom.some((entry) => entry.kind === kind && entry.name === snapshot);
}

export function sameSource(one: Pin): (other: Pin) => boolean {
  return (other) => one.kind === other.kind && one.source === other.source;
}
