import { literalsOf } from '../../syntax/patch/target-pattern.js';
import type { Target } from './target.js';

export interface BuiltInKind {
  readonly kind: string;
  readonly group: string;
  readonly clusterScoped: boolean;
}

// A leading "*" marks a kind without a namespace.
const KINDS_BY_GROUP = {
  '': 'ConfigMap Secret Service ServiceAccount Pod PersistentVolumeClaim *PersistentVolume *Namespace',
  apps: 'Deployment StatefulSet DaemonSet ReplicaSet',
  batch: 'Job CronJob',
  autoscaling: 'HorizontalPodAutoscaler',
  policy: 'PodDisruptionBudget',
  'networking.k8s.io': 'Ingress NetworkPolicy *IngressClass',
  'rbac.authorization.k8s.io': 'Role RoleBinding *ClusterRole *ClusterRoleBinding',
  'storage.k8s.io': '*StorageClass *CSIDriver',
  'apiextensions.k8s.io': '*CustomResourceDefinition',
  'admissionregistration.k8s.io': '*MutatingWebhookConfiguration *ValidatingWebhookConfiguration',
};

const BY_SPELLING = new Map<string, BuiltInKind>();
for (const [group, kinds] of Object.entries(KINDS_BY_GROUP)) {
  for (const marked of kinds.split(' ')) {
    const known = { kind: marked.replace('*', ''), group, clusterScoped: marked.startsWith('*') };
    const singular = known.kind.toLowerCase();
    for (const spelling of [singular, `${singular.replace(/y$/, 'ie').replace(/s$/, 'se')}s`])
      BY_SPELLING.set(spelling, known);
  }
}

/** The kind meant by a name in any case, singular or plural. */
export function builtInKind(spelling: string): BuiltInKind | undefined {
  return BY_SPELLING.get(spelling.toLowerCase());
}

/** Custom resources reuse kind names, but never in these groups. */
export function isBuiltInGroup(group: string): boolean {
  return Object.hasOwn(KINDS_BY_GROUP, group);
}

/** Whether no custom resource is meant, so that the fields below `spec` are known. */
export function selectsOnlyBuiltIn({ group, kind }: Target = {}): boolean {
  if (group !== undefined) return literalsOf(group)?.every(isBuiltInGroup) ?? false;
  if (kind === undefined) return false;
  return literalsOf(kind)?.every((name) => builtInKind(name) !== undefined) ?? false;
}

/** Neither Kubernetes' nor Flux's, so that only a definition tells of its kinds. */
export function isCustomGroup(group: string): boolean {
  return !isBuiltInGroup(group) && !group.endsWith('.fluxcd.io');
}
