import { isDeleting, isSuspended } from '../flux/metadata.js';
import type { Policy } from '../policy/policy.js';
import { stamps } from '../stamps/index.js';
import type { JsonObject } from '../syntax/json.js';
import type { ClusterView } from './cluster-view.js';
import { Draft, type PatchOperation } from './draft.js';
import type { Fault, Severity } from './finding.js';
import type { ReviewRequest } from './request.js';
import type { Verdict } from './validate.js';

export interface Mutation extends Verdict {
  /** The object with the patch applied. To store it, send the patch: this copy has JavaScript's numbers. */
  readonly object: JsonObject;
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

  const drafts: Draft[] = [];
  for (const stamp of stamps) {
    if (!stamp.kinds.includes(request.kind) || stamp.switches?.every((name) => !policy.stamps[name])) continue;
    const draft = new Draft(drafts.at(-1)?.object ?? request.object);
    const snapshots: JsonObject[] = [];
    let refused = false;
    const report = (severity: Severity, fault: Fault): void => {
      refused ||= severity === 'deny';
      mutation.findings.push({ ...fault, severity: policy.audit ? 'warn' : severity, rule: stamp.id });
    };
    try {
      await stamp.apply({ request, policy, cluster, draft, snapshots, report });
    } catch (error) {
      // The draft is still kept: a stamp carries its old state over before it reads anything.
      mutation.failures.push({ id: stamp.id, error });
      if (stamp.optedIn?.(request.object))
        report(request.oldObject && isSuspended(request.object) ? 'warn' : 'deny', cannotHonour(error));
    }
    if (refused) continue;
    mutation.snapshots.push(...snapshots);
    if (draft.patch.length === 0) continue;
    drafts.push(draft);
    mutation.stamped.push(stamp.id);
  }

  const { object, patch } = Draft.combine(request.object, drafts);
  return { ...mutation, object, patch };
}

function cannotHonour(error: unknown): Fault {
  const cause = error instanceof Error ? error.message : String(error);
  return { field: ['metadata', 'annotations'], message: `the opt-in cannot be honoured: ${cause}` };
}
