import type { ObjectType } from '../../model/applied.js';

/** The oldest Kubernetes that fluxgate supports. What that refuses, every cluster refuses. */
export const OLDEST_KUBERNETES = '1.29';
/** The last release that this table and the list of built-in kinds cover. */
export const NEWEST_KUBERNETES = '1.36';

// An API version, its kinds, and the first release without them.
const REMOVED: readonly (readonly [string, string, string])[] = [
  ['apps/v1beta1', 'ControllerRevision Deployment StatefulSet', '1.16'],
  ['apps/v1beta2', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet', '1.16'],
  ['extensions/v1beta1', 'DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet', '1.16'],
  ['admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration', '1.22'],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', '1.22'],
  ['apiregistration.k8s.io/v1beta1', 'APIService', '1.22'],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', '1.22'],
  ['coordination.k8s.io/v1beta1', 'Lease', '1.22'],
  ['extensions/v1beta1', 'Ingress', '1.22'],
  ['networking.k8s.io/v1beta1', 'Ingress IngressClass', '1.22'],
  ['rbac.authorization.k8s.io/v1beta1', 'ClusterRole ClusterRoleBinding Role RoleBinding', '1.22'],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', '1.22'],
  ['storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment', '1.22'],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', '1.25'],
  ['batch/v1beta1', 'CronJob', '1.25'],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', '1.25'],
  ['events.k8s.io/v1beta1', 'Event', '1.25'],
  ['node.k8s.io/v1beta1', 'RuntimeClass', '1.25'],
  ['policy/v1beta1', 'PodDisruptionBudget PodSecurityPolicy', '1.25'],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', '1.26'],
  ['flowcontrol.apiserver.k8s.io/v1beta1', 'FlowSchema PriorityLevelConfiguration', '1.26'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', '1.27'],
  ['flowcontrol.apiserver.k8s.io/v1beta2', 'FlowSchema PriorityLevelConfiguration', '1.29'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema PriorityLevelConfiguration', '1.32'],
  ['admissionregistration.k8s.io/v1beta1', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding', '1.34'],
];

export const REMOVED_TYPES = REMOVED.flatMap(([apiVersion, kinds, release]) =>
  kinds.split(' ').map((kind) => ({ apiVersion, kind, release })),
);

export function kubernetesThatRemoved({ apiVersion, kind }: ObjectType): string | undefined {
  return REMOVED_TYPES.find((removed) => removed.apiVersion === apiVersion && removed.kind === kind)?.release;
}
