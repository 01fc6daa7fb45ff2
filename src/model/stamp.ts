import type { Kind } from '../flux/kinds.js';
import { annotationOf, isSuspended } from '../flux/metadata.js';
import { type FieldPath, isObject, type JsonObject } from '../syntax/json.js';
import type { ClusterView } from './cluster-view.js';
import { annotate, type Decision, type Edit } from './decision.js';
import type { Draft } from './draft.js';
import type { Fault, Severity } from './finding.js';
import type { Policy, StampName } from './policy.js';
import type { ReviewRequest } from './request.js';

export interface StampContext {
  readonly request: ReviewRequest;
  readonly policy: Policy;
  /** Absent when there is no cluster, or no reconciler to follow up. */
  readonly cluster: ClusterView | undefined;
  /** Holds the work of the stamps that ran before. */
  readonly draft: Draft;
  /** Objects that must exist before the write is let through. */
  readonly snapshots: JsonObject[];
  /** A denial also discards all that this stamp did. */
  readonly report: (severity: Severity, fault: Fault) => void;
}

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
  apply(context: StampContext): void | Promise<void>;
}

/** Reads one of fluxgate's JSON annotations. A damaged one counts as absent. */
export function stateOf(object: unknown, annotation: string): JsonObject | undefined {
  const text = annotationOf(object, annotation);
  if (text === undefined) return undefined;
  try {
    const state: unknown = JSON.parse(text);
    return isObject(state) ? state : undefined;
  } catch {
    return undefined;
  }
}

/** Puts back what the old object had, whatever the write dropped or forged. On creation that is nothing. */
export function carryOver({ draft, request }: StampContext, ...annotations: string[]): void {
  for (const key of annotations) draft.annotate(key, annotationOf(request.oldObject, key));
}

export function isResuming({ object, oldObject }: ReviewRequest): boolean {
  return isSuspended(oldObject) && !isSuspended(object);
}

export function needsServe(field: FieldPath, consequence: string): Fault {
  return { field, message: `this needs \`fluxgate serve\` running with a cluster; without it, ${consequence}` };
}

export interface StampInput extends Pick<StampContext, 'request' | 'policy' | 'cluster'> {
  /** The written object, with the work of the stamps that ran before and this stamp's `restore`. */
  readonly object: JsonObject;
}

export interface DecidingStamp extends Omit<Stamp, 'apply'> {
  /** Puts back the stored stamp, whatever the write dropped or forged. It stands even if `decide` fails. */
  restore(input: StampInput): Edit[];
  decide(input: StampInput): Decision | Promise<Decision>;
}

export function deciding(stamp: DecidingStamp): Stamp {
  return {
    ...stamp,
    async apply({ request, policy, cluster, draft, report }) {
      const input = (): StampInput => ({ request, policy, cluster, object: draft.object });
      for (const { field, value } of stamp.restore(input())) draft.set(field, value);
      const { edits, warnings = [] } = await stamp.decide(input());
      for (const { field, value } of edits) draft.set(field, value);
      for (const warning of warnings) report('warn', warning);
    },
  };
}

/** The edits that give these annotations their stored values. On creation there are none to give. */
export function stored({ oldObject }: ReviewRequest, ...annotations: string[]): Edit[] {
  return annotations.map((key) => annotate(key, annotationOf(oldObject, key)));
}
