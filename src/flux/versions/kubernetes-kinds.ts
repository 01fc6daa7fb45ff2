import { isAtLeast } from '../../syntax/minor-version.js';

/** One kind in one version, as discovery lists it. */
export interface ServedType {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

// The stable kinds of Kubernetes 1.36 that can be stored. A leading "*" marks a kind without a namespace.
const STABLE_KINDS = {
  v1:
    'ConfigMap Endpoints Event LimitRange *Namespace *Node *PersistentVolume PersistentVolumeClaim Pod PodTemplate ' +
    'ReplicationController ResourceQuota Secret Service ServiceAccount',
  'admissionregistration.k8s.io/v1':
    '*MutatingAdmissionPolicy *MutatingAdmissionPolicyBinding *MutatingWebhookConfiguration ' +
    '*ValidatingAdmissionPolicy *ValidatingAdmissionPolicyBinding *ValidatingWebhookConfiguration',
  'apiextensions.k8s.io/v1': '*CustomResourceDefinition',
  'apiregistration.k8s.io/v1': '*APIService',
  'apps/v1': 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet',
  'autoscaling/v1': 'HorizontalPodAutoscaler',
  'autoscaling/v2': 'HorizontalPodAutoscaler',
  'batch/v1': 'CronJob Job',
  'certificates.k8s.io/v1': '*CertificateSigningRequest',
  'coordination.k8s.io/v1': 'Lease',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'events.k8s.io/v1': 'Event',
  'flowcontrol.apiserver.k8s.io/v1': '*FlowSchema *PriorityLevelConfiguration',
  'networking.k8s.io/v1': 'Ingress *IngressClass *IPAddress NetworkPolicy *ServiceCIDR',
  'node.k8s.io/v1': '*RuntimeClass',
  'policy/v1': 'PodDisruptionBudget',
  'rbac.authorization.k8s.io/v1': '*ClusterRole *ClusterRoleBinding Role RoleBinding',
  'resource.k8s.io/v1': '*DeviceClass ResourceClaim ResourceClaimTemplate *ResourceSlice',
  'scheduling.k8s.io/v1': '*PriorityClass',
  'storage.k8s.io/v1': '*CSIDriver *CSINode CSIStorageCapacity *StorageClass *VolumeAttachment *VolumeAttributesClass',
};

export const STABLE_TYPES: readonly ServedType[] = Object.entries(STABLE_KINDS).flatMap(([apiVersion, names]) =>
  names
    .split(' ')
    .map((marked) => ({ apiVersion, kind: marked.replace('*', ''), namespaced: !marked.startsWith('*') })),
);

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

export function kubernetesThatRemoved({ apiVersion, kind }: Omit<ServedType, 'namespaced'>): string | undefined {
  return REMOVED_TYPES.find((removed) => removed.apiVersion === apiVersion && removed.kind === kind)?.release;
}

// The release from which a stable kind, or all of an API version, is served.
const STABLE_SINCE: Readonly<Partial<Record<string, string>>> = {
  'admissionregistration.k8s.io/v1/MutatingAdmissionPolicy': '1.36',
  'admissionregistration.k8s.io/v1/MutatingAdmissionPolicyBinding': '1.36',
  'admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy': '1.30',
  'admissionregistration.k8s.io/v1/ValidatingAdmissionPolicyBinding': '1.30',
  'authentication.k8s.io/v1/SelfSubjectReview': '1.28',
  'autoscaling/v2': '1.23',
  'batch/v1/CronJob': '1.21',
  'discovery.k8s.io/v1': '1.21',
  'flowcontrol.apiserver.k8s.io/v1': '1.29',
  'networking.k8s.io/v1/IPAddress': '1.33',
  'networking.k8s.io/v1/ServiceCIDR': '1.33',
  'policy/v1': '1.21',
  'resource.k8s.io/v1': '1.34',
  'storage.k8s.io/v1/CSIStorageCapacity': '1.24',
  'storage.k8s.io/v1/VolumeAttributesClass': '1.34',
};

// These are asked, and never stored.
const UNSTORED = {
  v1: 'Binding ComponentStatus',
  'authentication.k8s.io/v1': 'SelfSubjectReview TokenReview',
  'authorization.k8s.io/v1':
    'LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
};

/** What a Kubernetes release serves when nothing is switched on or added. */
export function builtInTypes(kubeVersion: string): ServedType[] {
  const unstored = Object.entries(UNSTORED).flatMap(([apiVersion, kinds]) =>
    kinds.split(' ').map((kind) => ({ apiVersion, kind, namespaced: /^(?:Binding|Local)/.test(kind) })),
  );
  const stable = [...STABLE_TYPES, ...unstored].filter(({ apiVersion, kind }) =>
    isAtLeast(kubeVersion, STABLE_SINCE[`${apiVersion}/${kind}`] ?? STABLE_SINCE[apiVersion] ?? '1.0'),
  );
  // The admission policies were never on by default in their beta.
  const betas = REMOVED_TYPES.filter(
    ({ release, kind }) => !isAtLeast(kubeVersion, release) && !kind.includes('Admission'),
  );
  const scopeOf = (kind: string): boolean => STABLE_TYPES.find((type) => type.kind === kind)?.namespaced ?? false;
  return [...stable, ...betas.map(({ apiVersion, kind }) => ({ apiVersion, kind, namespaced: scopeOf(kind) }))];
}
