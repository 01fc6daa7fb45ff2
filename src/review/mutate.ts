import { isDeleting } from '../flux/metadata.js';
import type { Policy } from '../policy/policy.js';
import { stamps } from '../stamps/index.js';
import type { Stamp, StampContext } from '../stamps/stamp.js';
import type { JsonObject } from '../syntax/json.js';
import type { ClusterView } from './cluster-view.js';
import { Draft, type PatchOperation } from './draft.js';
import { type Finding, isDenial } from './finding.js';
import type { ReviewRequest } from './request.js';
import type { Verdict } from './validate.js';

export interface Mutation extends Verdict {
  /** The object with the patch applied. To store it, send the patch: this copy has JavaScript's numbers. */
  object: JsonObject;
  readonly patch: PatchOperation[];
  /** The ids of the stamps that changed something. */
  readonly stamped: string[];
  /** For the caller to store before it lets the write through. */
  readonly snapshots: JsonObject[];
}

/** Without a cluster, stamps that need one keep what the old object had, and an opt-in gets a warning. */
export async function mutate(request: ReviewRequest, policy: Policy, cluster?: ClusterView): Promise<Mutation> {
  const mutation: Mutation = {
    object: request.object,
    patch: [],
    stamped: [],
    snapshots: [],
    findings: [],
    failures: [],
  };
  if (isDeleting(request.oldObject)) return mutation;

  for (const stamp of stamps) {
    if (!stamp.kinds.includes(request.kind) || stamp.switches?.every((name) => !policy.stamps[name])) continue;
    const findings: Finding[] = [];
    const context: StampContext = {
      request,
      policy,
      cluster,
      draft: new Draft(mutation.object),
      snapshots: [],
      report: (severity, fault) => findings.push({ ...fault, severity, rule: stamp.id }),
    };
    try {
      await stamp.apply(context);
    } catch (error) {
      mutation.failures.push({ id: stamp.id, error });
      if (stamp.optedIn?.(request.object))
        context.report('deny', { field: ['metadata', 'annotations'], message: cannotHonour(error) });
    }
    if (!findings.some(isDenial)) keep(mutation, stamp, context);
    mutation.findings.push(
      ...findings.map((finding): Finding => (policy.audit ? { ...finding, severity: 'warn' } : finding)),
    );
  }
  return mutation;
}

// Also after a failed read: a stamp carries its old state over before it reads anything.
function keep(mutation: Mutation, stamp: Stamp, { draft, snapshots }: StampContext): void {
  mutation.snapshots.push(...snapshots);
  if (draft.patch.length === 0) return;
  mutation.object = draft.object;
  for (const operation of draft.patch) mutation.patch.push(operation);
  mutation.stamped.push(stamp.id);
}

function cannotHonour(error: unknown): string {
  return `the opt-in cannot be honoured: ${error instanceof Error ? error.message : String(error)}`;
}
