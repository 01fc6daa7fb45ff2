import type { Schema } from '../../model/api.js';

// What the models leave out. The API server checks built-in kinds in code, so this is the everyday part of that.

// The models call these strings, but a number will do.
const QUANTITIES: Readonly<Record<string, string>> = {
  CSIStorageCapacity: 'capacity maximumVolumeSize',
  CapacityRequestPolicy: 'default validValues',
  CapacityRequestPolicyRange: 'max min step',
  CapacityRequirements: 'requests',
  Counter: 'value',
  DeviceCapacity: 'value',
  EmptyDirVolumeSource: 'sizeLimit',
  HPAScalingRules: 'tolerance',
  LimitRangeItem: 'default defaultRequest max maxLimitRequestRatio min',
  MetricTarget: 'averageValue value',
  Overhead: 'podFixed',
  PersistentVolumeClaimStatus: 'allocatedResources capacity',
  PersistentVolumeSpec: 'capacity',
  PodSpec: 'overhead',
  ResourceFieldSelector: 'divisor',
  ResourceQuotaSpec: 'hard',
  ResourceRequirements: 'limits requests',
  VolumeResourceRequirements: 'limits requests',
};

const REQUIRED: Readonly<Record<string, string>> = {
  RbacV1Subject: 'kind name',
  V1ClusterRoleBinding: 'roleRef',
  V1ConfigMapKeySelector: 'key',
  V1Container: 'name image',
  V1ContainerPort: 'containerPort',
  V1CronJobSpec: 'schedule jobTemplate',
  V1DaemonSetSpec: 'selector template',
  V1DeploymentSpec: 'selector template',
  V1EnvVar: 'name',
  V1HTTPGetAction: 'port',
  V1HTTPIngressPath: 'pathType backend',
  V1HostPathVolumeSource: 'path',
  V1NFSVolumeSource: 'server path',
  V1PersistentVolumeClaimVolumeSource: 'claimName',
  V1PersistentVolumeSpec: 'accessModes capacity',
  V1PodSpec: 'containers',
  V1PolicyRule: 'verbs',
  V1RoleBinding: 'roleRef',
  V1RoleRef: 'kind name',
  V1SecretKeySelector: 'key',
  V1ServicePort: 'port',
  V1StatefulSetSpec: 'selector template',
  V1StorageClass: 'provisioner',
  V1TCPSocketAction: 'port',
  V1TopologySpreadConstraint: 'maxSkew topologyKey whenUnsatisfiable',
  V1VolumeMount: 'name mountPath',
  V2HorizontalPodAutoscalerSpec: 'scaleTargetRef maxReplicas',
};

const oneOf = (values: string): Schema => ({ enum: values.split(' ') });
const listOf = (values: string): Schema => ({ items: { type: 'string', ...oneOf(values) } });
const keyedBy = (...keys: string[]): Schema => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
});
const PROTOCOL = { ...oneOf('TCP UDP SCTP'), default: 'TCP' };
const PORT = { minimum: 1, maximum: 65535 };
const ACCESS_MODES = listOf('ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod');
const HOST_PATH_TYPE = oneOf('Directory DirectoryOrCreate File FileOrCreate Socket CharDevice BlockDevice');
const COUNT_OR_SHARE = { minimum: 0, format: 'go-percent' };

const CONSTRAINTS: Readonly<Record<string, Schema>> = {
  'RbacV1Subject.kind': oneOf('ServiceAccount User Group'),
  'V1Container.env': keyedBy('name'),
  'V1Container.imagePullPolicy': oneOf('Always IfNotPresent Never'),
  'V1Container.ports': keyedBy('containerPort', 'protocol'),
  'V1Container.volumeMounts': keyedBy('mountPath'),
  'V1ContainerPort.containerPort': PORT,
  'V1ContainerPort.protocol': PROTOCOL,
  'V1CronJobSpec.concurrencyPolicy': oneOf('Allow Forbid Replace'),
  'V1DaemonSetUpdateStrategy.type': oneOf('OnDelete RollingUpdate'),
  'V1DeploymentSpec.replicas': { minimum: 0 },
  'V1DeploymentStrategy.type': oneOf('Recreate RollingUpdate'),
  'V1HTTPGetAction.scheme': oneOf('HTTP HTTPS'),
  'V1HTTPIngressPath.pathType': oneOf('Exact Prefix ImplementationSpecific'),
  'V1HostPathVolumeSource.type': HOST_PATH_TYPE,
  'V1LabelSelectorRequirement.operator': oneOf('In NotIn Exists DoesNotExist'),
  'V1NetworkPolicyPort.protocol': PROTOCOL,
  'V1NetworkPolicySpec.policyTypes': listOf('Ingress Egress'),
  'V1PersistentVolumeClaimSpec.accessModes': ACCESS_MODES,
  'V1PersistentVolumeClaimSpec.volumeMode': oneOf('Filesystem Block'),
  'V1PersistentVolumeSpec.accessModes': ACCESS_MODES,
  'V1PersistentVolumeSpec.persistentVolumeReclaimPolicy': oneOf('Retain Delete Recycle'),
  'V1PodDisruptionBudgetSpec.maxUnavailable': COUNT_OR_SHARE,
  'V1PodDisruptionBudgetSpec.minAvailable': COUNT_OR_SHARE,
  'V1PodSecurityContext.fsGroupChangePolicy': oneOf('Always OnRootMismatch'),
  'V1PodSpec.containers': keyedBy('name'),
  'V1PodSpec.dnsPolicy': oneOf('ClusterFirst ClusterFirstWithHostNet Default None'),
  'V1PodSpec.restartPolicy': oneOf('Always OnFailure Never'),
  'V1PodSpec.volumes': keyedBy('name'),
  'V1RoleRef.apiGroup': oneOf('rbac.authorization.k8s.io'),
  'V1RoleRef.kind': oneOf('Role ClusterRole'),
  'V1RollingUpdateDeployment.maxSurge': COUNT_OR_SHARE,
  'V1RollingUpdateDeployment.maxUnavailable': COUNT_OR_SHARE,
  'V1SeccompProfile.type': oneOf('RuntimeDefault Localhost Unconfined'),
  'V1ServicePort.port': PORT,
  'V1ServicePort.protocol': PROTOCOL,
  'V1ServiceSpec.externalTrafficPolicy': oneOf('Cluster Local'),
  'V1ServiceSpec.ports': keyedBy('port', 'protocol'),
  'V1ServiceSpec.sessionAffinity': oneOf('ClientIP None'),
  'V1ServiceSpec.type': oneOf('ClusterIP NodePort LoadBalancer ExternalName'),
  'V1StatefulSetSpec.podManagementPolicy': oneOf('OrderedReady Parallel'),
  'V1StorageClass.reclaimPolicy': oneOf('Retain Delete'),
  'V1StorageClass.volumeBindingMode': oneOf('Immediate WaitForFirstConsumer'),
  'V1Toleration.effect': oneOf('NoSchedule PreferNoSchedule NoExecute'),
  'V1TopologySpreadConstraint.whenUnsatisfiable': oneOf('DoNotSchedule ScheduleAnyway'),
};

export function isQuantity(model: string, field: string): boolean {
  const unversioned = model.replace(/^V\d+(?:(?:alpha|beta)\d+)?/, '');
  return QUANTITIES[unversioned]?.split(' ').includes(field) ?? false;
}

export function requiredOf(model: string): string[] | undefined {
  return REQUIRED[model]?.split(' ');
}

export function constraintsOf(model: string, field: string): Schema | undefined {
  return CONSTRAINTS[`${model}.${field}`];
}
