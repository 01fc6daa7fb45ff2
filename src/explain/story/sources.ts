import { asFluxObject } from '../../flux/views/common.js';
import { builtFromOf } from '../../stamps/includes/built-from.js';
import { heldArtifacts } from '../../stamps/includes/include-graph.js';
import type { Link, ObjectName } from '../judge/chain.js';
import { fluxConcern } from '../judge/flux-concerns.js';

/** Something that an object is made from. */
export interface Source extends ObjectName {
  /** Of its artifact. */
  readonly revision?: string;
  /** Where the object that includes it, or is built from it, has another. */
  readonly revisionInUse?: string;
  /** Absent when it is ready. */
  readonly problem?: string;
  readonly sources: readonly Source[];
}

export function sourcesOf(user: Link): Source[] {
  return user.inputs.map((link) => {
    const { kind, namespace, name, object, refusal } = link;
    const { revision } = asFluxObject(object).status.artifact;
    const inUse = user.kind === 'HelmChart' ? builtFromOf(user.object) : heldArtifacts(user.object).get(name);
    const revisionInUse = revision && inUse?.revision !== revision ? inUse?.revision : undefined;
    const problem = refusal ?? fluxConcern(link)?.reason;
    return { kind, namespace, name, revision, revisionInUse, problem, sources: sourcesOf(link) };
  });
}
