import { isSuspended, labelOf } from '../../flux/metadata.js';
import { hasCondition } from '../../flux/status.js';
import { asFluxObject } from '../../flux/views/common.js';
import { asKustomization } from '../../flux/views/kustomization.js';
import type { ClusterView } from '../../model/cluster-view.js';
import type { JsonObject } from '../../syntax/json.js';

/** `NAMESPACE/NAME` of the Flux Kustomization that applies this object, if one does. */
export function applierOf(object: JsonObject | undefined): string | undefined {
  const namespace = labelOf(object, 'kustomize.toolkit.fluxcd.io/namespace');
  const name = labelOf(object, 'kustomize.toolkit.fluxcd.io/name');
  return namespace && name ? `${namespace}/${name}` : undefined;
}

/** Whether that Kustomization has yet to finish with the revision that its source holds. */
export async function isBehind(applier: string, cluster: ClusterView): Promise<boolean> {
  const [namespace = '', name = ''] = applier.split('/');
  const kustomization = await cluster.get('Kustomization', namespace, name);
  if (!kustomization || isSuspended(kustomization)) return false;

  const { spec, status } = asKustomization(kustomization);
  const { kind, name: sourceName = '' } = spec.sourceRef;
  if (kind !== 'GitRepository' && kind !== 'OCIRepository') return false;
  const source = await cluster.get(kind, spec.sourceRef.namespace || namespace, sourceName);
  const { revision } = asFluxObject(source).status.artifact;
  if (!revision || status.lastAppliedRevision === revision) return false;

  // One that runs or fails its health checks has applied the values, and may never get further.
  const attempted = status.lastAttemptedRevision === revision;
  const hasApplied = hasCondition(kustomization, 'Healthy', 'Unknown') || hasCondition(kustomization, 'Ready', 'False');
  return !(attempted && hasApplied);
}
