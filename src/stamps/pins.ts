import { PIN_VALUES, PINNED_VALUES } from '../flux/annotations.js';
import { annotationOf } from '../flux/metadata.js';
import { type FieldPath, listAt, stringAt, valueAt } from '../syntax/json.js';
import { isSourceKind, type SourceKind, sourceNamedBy } from './snapshot.js';
import { stateOf } from './stamp.js';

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
}

export interface ValuesReference {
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
    const [kind, source] = [stringAt(pin, 'kind'), stringAt(pin, 'source')];
    return isSourceKind(kind) && source ? [{ kind, source, snapshot: stringAt(pin, 'snapshot') }] : [];
  });
  const [spec = '', apiVersion = '', refresh] = ['spec', 'apiVersion', 'refresh'].map((field) =>
    stringAt(state, field),
  );
  return { pins, spec, apiVersion, refresh };
}

/** The `valuesFrom` entries, with snapshots mapped back to their sources. */
export function referencesOf(release: unknown, pins: readonly Pin[]): ValuesReference[] {
  const sources = new Map(pins.map(({ snapshot, source }) => [snapshot, source]));
  return listAt(release, 'spec', 'valuesFrom').flatMap((entry, position) => {
    const [kind, name] = [stringAt(entry, 'kind'), stringAt(entry, 'name')];
    if (!isSourceKind(kind) || !name) return [];
    return {
      field: ['spec', 'valuesFrom', position, 'name'],
      kind,
      source: sources.get(name) ?? sourceNamedBy(name),
      key: stringAt(entry, 'valuesKey') || 'values.yaml',
      optional: valueAt(entry, 'optional') === true,
    };
  });
}

export function sameSource(one: Pin): (other: Pin) => boolean {
  return (other) => one.kind === other.kind && one.source === other.source;
}
