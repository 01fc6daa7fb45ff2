import { annotationField } from '../flux/metadata.js';
import type { FieldPath, JsonObject } from '../syntax/json.js';
import type { Fault, Severity } from './finding.js';

/** Sets one string or flag in the object, or removes it. */
export interface Edit {
  readonly field: FieldPath;
  readonly value: string | boolean | undefined;
}

/**
 * - `unused`: the stamp has no business with this object.
 * - `current`: nothing is left to do.
 * - `kept`: this write is no occasion to look, so the stored stamp stands.
 * - `waiting`: something else must happen first.
 * - `recorded`: the stamp moves, and Flux needs no push.
 * - `requested`: the stamp makes Flux act.
 * - `failed`: it needs a person.
 */
export type DecisionState = 'unused' | 'current' | 'kept' | 'waiting' | 'recorded' | 'requested' | 'failed';

/** The reasons of the Kubernetes Events that decisions cause, with their types. */
export const DECISION_EVENTS = {
  UpgradeRequested: 'Normal',
  UpgradeGivenUp: 'Warning',
  RebuildRequested: 'Normal',
  ChartMayBeStale: 'Warning',
  ImageUpdated: 'Normal',
  ImageValueIgnored: 'Warning',
} as const;

export type DecisionEvent = keyof typeof DECISION_EVENTS;

/** What a stamp makes of one write. It changes nothing until the engine applies it. */
export interface Decision {
  readonly state: DecisionState;
  /** One line for an operator, with no text from `values` or a Secret. */
  readonly reason: string;
  readonly edits: readonly Edit[];
  /** What the writer is told. A denial also discards the edits. */
  readonly faults?: readonly (Fault & { readonly severity: Severity })[];
  /** Objects that must exist before the write is let through. */
  readonly snapshots?: readonly JsonObject[];
  /** Set when the team should hear of it: the reason becomes an Event once the write is stored. */
  readonly event?: DecisionEvent;
  /** One Event each, in place of the reason. */
  readonly details?: readonly string[];
  /** It only notes how things stand, for after an outage. The leader stores it when it has nothing else to do. */
  readonly isBaseline?: boolean;
}

export function decision(state: DecisionState, reason: string, edits: readonly Edit[] = []): Decision {
  return { state, reason, edits };
}

export function baseline(decided: Decision): Decision {
  return { ...decided, isBaseline: true };
}

export function annotate(key: string, value: string | undefined): Edit {
  return { field: annotationField(key), value };
}
