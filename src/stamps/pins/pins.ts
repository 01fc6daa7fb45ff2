import { PIN_VALUES, PINNED_VALUES } from '../../flux/annotations.js';
import { annotationOf, stateOf } from '../../flux/metadata.js';
import type { Edit } from '../../model/decision.js';
import { type FieldPath, listAt, numberAt, objectAt, stringAt, valueAt } from '../../syntax/json.js';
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

export function pinStateOf(release: unknown): PinState | undefined {
  const state = stateOf(release, PINNED_VALUES);
  if (!state) return undefined;
  const pins = listAt(state, 'pins').flatMap((pin) => {
    const kind = stringAt(pin, 'kind');
    const source = stringAt(pin, 'source');
    return isSourceKind(kind) && source ? [{ kind, source, snapshot: stringAt(pin, 'snapshot') }] : [];
  });
  const source = stringAt(state, 'chart', 'source');
  const version = stringAt(state, 'chart', 'version');
  const appliers = listAt(state, 'arriving', 'appliers').filter((applier) => typeof applier === 'string');
  return {
    pins,
    spec: stringAt(state, 'spec') ?? '',
    apiVersion: stringAt(state, 'apiVersion') ?? '',
    refresh: stringAt(state, 'refresh'),
    generation: numberAt(state, 'generation') ?? 1,
    chart: source && version ? { source, version } : undefined,
    arriving: objectAt(state, 'arriving') && { appliers },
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
  return listAt(release, 'spec', 'valuesFrom').flatMap((entry, position) => {
    const kind = stringAt(entry, 'kind');
    const name = stringAt(entry, 'name');
    if (!isSourceKind(kind) || !name) return [];
    return {
      field: ['spec', 'valuesFrom', position, 'name'],
      kind,
      source: sources.get(`${kind}/${name}`) ?? name,
      key: stringAt(entry, 'valuesKey') || 'values.yaml',
      optional: valueAt(entry, 'optional') === true,
    };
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
