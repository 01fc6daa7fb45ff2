import { annotationField } from '../flux/metadata.js';
import type { FieldPath } from '../syntax/json.js';
import type { Fault } from './finding.js';

/** Sets one string in the object, or removes it. */
export interface Edit {
  readonly field: FieldPath;
  readonly value: string | undefined;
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

/** What a stamp makes of one write. It changes nothing until its edits are applied. */
export interface Decision {
  readonly state: DecisionState;
  /** One line for an operator, with no text from `values` or a Secret. */
  readonly reason: string;
  readonly edits: readonly Edit[];
  readonly warnings?: readonly Fault[];
}

export function decision(state: DecisionState, reason: string, edits: readonly Edit[] = []): Decision {
  return { state, reason, edits };
}

export function annotate(key: string, value: string | undefined): Edit {
  return { field: annotationField(key), value };
}
