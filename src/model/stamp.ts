import type { Kind } from '../flux/kinds.js';
import { annotationOf } from '../flux/metadata.js';
import type { FieldPath, JsonObject } from '../syntax/json.js';
import type { ClusterView } from './cluster-view.js';
import { annotate, type Decision, decision, type Edit } from './decision.js';
import type { Policy, StampName } from './policy.js';
import type { ReviewRequest } from './request.js';

export interface StampInput {
  readonly request: ReviewRequest;
  readonly policy: Policy;
  /** Absent when there is no cluster, or no leader to follow up. */
  readonly cluster: ClusterView | undefined;
  /** The written object, with the edits of the stamps that ran before and, for `decide`, those of `restore`. */
  readonly object: JsonObject;
}

/** A stamp changes nothing itself. It returns edits, which the engine applies or discards. */
export interface Stamp {
  /** The rule id on its findings. */
  readonly id: string;
  readonly kinds: readonly Kind[];
  /** Skipped when the operator has switched all of these off. An opt-in has none: it must still answer. */
  readonly switches?: readonly StampName[];
  /** Whether the user asked for it. Then a failure refuses the write, which would otherwise undo the stamp. */
  optedIn?(object: JsonObject): boolean;
  /** Starts the reads that it will need, so that they overlap those of earlier stamps. Never throws or waits. */
  readAhead?(request: ReviewRequest, policy: Policy, cluster: ClusterView): void;
  /** Puts back the stored stamp, whatever the write dropped or forged. That stands even if `decide` throws. */
  restore?(input: StampInput): readonly Edit[];
  decide(input: StampInput): Decision | Promise<Decision>;
}

/** The edits that give these annotations their stored values. On creation, that removes them. */
export function asStored({ oldObject }: ReviewRequest, ...annotations: string[]): Edit[] {
  return annotations.map((key) => annotate(key, annotationOf(oldObject, key)));
}

/** For an opt-in that is reviewed without a cluster. */
export function needsServe(field: FieldPath, consequence: string): Decision {
  const message = `this needs \`fluxgate serve\` running with a cluster; without it, ${consequence}`;
  return { ...decision('kept', 'there is no cluster to read from'), faults: [{ field, message, severity: 'warn' }] };
}
