import { isSuspended } from '../../flux/metadata.js';
import { hasCondition } from '../../flux/status.js';
import type { ClusterView } from '../../model/cluster-view.js';
import { type JsonObject, objectAt, stringAt } from '../../syntax/json.js';

/** `NAMESPACE/NAME` of the Flux Kustomization that applies this object, if one does. */
export function applierOf(object: JsonObject | undefined): string | undefined {
  const labels = objectAt(object, 'metadata', 'labels');
  const namespace = stringAt(labels, 'kustomize.toolkit.fluxcd.io/namespace');
  const name = stringAt(labels, 'kustomize.toolkit.fluxcd.io/name');
  return namespace && name ? `${namespace}/${name}` : undefined;
}

/** Whether that Kustomization has yet to finish with the revision that its source holds. */
export async function isBehind(applier: string, cluster: ClusterView): Promise<boolean> {
  const [namespace = '', name = ''] = applier.split('/');
  const kustomization = await cluster.get('Kustomization', namespace, name);
  if (!kustomization || isSuspended(kustomization)) return false;

  const reference = objectAt(kustomization, 'spec', 'sourceRef');
  if (reference?.kind !== 'GitRepository' && reference?.kind !== 'OCIRepository') return false;
  const sourceNamespace = stringAt(reference, 'namespace') || namespace;
  const source = await cluster.get(reference.kind, sourceNamespace, stringAt(reference, 'name') ?? '');
  const revision = stringAt(source, 'status', 'artifact', 'revision');
  if (!revision || stringAt(kustomization, 'status', 'lastAppliedRevision') === revision) return false;

  // One that fails its health checks has applied the values, and may never get further.
  const attempted = stringAt(kustomization, 'status', 'lastAttemptedRevision') === revision;
  return !(attempted && hasCondition(kustomization, 'Ready', 'False'));
}
