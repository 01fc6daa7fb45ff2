import { PIN_VALUES, PINNED_VALUES } from '../../flux/annotations.js';
import { annotationOf, stateOf } from '../../flux/metadata.js';
import { fieldOf, isSet, listOf, number, shape, text } from '../../flux/view.js';
import { asRelease } from '../../flux/views/helm-release.js';
import type { Edit } from '../../model/decision.js';
import type { FieldPath } from '../../syntax/json.js';
import { isSourceKind, type SourceKind } from './snapshot.js';

export interface Pin {
  readonly kind: SourceKind;
  readonly source: string;
  /** Absent while a required source does not exist. For an absent optional one, it names nothing. */
  readonly snapshot?: string;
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
  readonly optional: boolean;
}

export function wantsPin(release: unknown): boolean {
  return annotationOf(release, PIN_VALUES) === 'true';
}

const asPinState = shape({
  pins: listOf(shape({ kind: text, source: text, snapshot: text })),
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
  const pins = state.pins.flatMap(({ kind, source, snapshot }) =>
    isSourceKind(kind) && source ? { kind, source, snapshot } : [],
  );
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

/** The `valuesFrom` entries, with snapshots mapped back to their sources. */
export function referencesOf(release: unknown, pins: readonly Pin[]): PinnedReference[] {
  const sources = new Map(pins.map(({ kind, snapshot, source }) => [`${kind}/${snapshot ?? ''}`, source]));
  return asRelease(release).spec.valuesFrom.flatMap((entry) => {
    const { kind, name, valuesKey, optional = false } = entry;
    if (!isSourceKind(kind) || !name) return [];
    const source = sources.get(`${kind}/${name}`) ?? name;
    return { field: fieldOf(entry, 'name'), kind, source, key: valuesKey || 'values.yaml', optional };
  });
}

/** A reference without a snapshot among the pins gets its source's name. */
export function pointAt(references: readonly PinnedReference[], pins: readonly Pin[]): Edit[] {
  return references.map((reference) => ({
    field: reference.field,
    value: pins.find(sameSource(reference))?.snapshot ?? reference.source,
  }));
}

export function sameSource(one: Pin): (other: Pin) => boolean {
  return (other) => one.kind === other.kind && one.source === other.source;
}
