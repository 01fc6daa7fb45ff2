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
  V1ClusterRoleBinding: 'roleRef',
  V1Container: 'name image',
  V1ContainerPort: 'containerPort',
  V1CronJobSpec: 'schedule jobTemplate',
  V1DaemonSetSpec: 'selector template',
  V1DeploymentSpec: 'selector template',
  V1EnvVar: 'name',
  V1HTTPIngressPath: 'pathType backend',
  V1PersistentVolumeSpec: 'accessModes capacity',
  V1PodSpec: 'containers',
  V1PolicyRule: 'verbs',
  V1RoleBinding: 'roleRef',
  V1RoleRef: 'kind name',
  V1ServicePort: 'port',
  V1StatefulSetSpec: 'selector template',
  V1StorageClass: 'provisioner',
  V1VolumeMount: 'name mountPath',
  V2HorizontalPodAutoscalerSpec: 'scaleTargetRef maxReplicas',
};

const oneOf = (values: string): Schema => ({ enum: values.split(' ') });
const keyedBy = (...keys: string[]): Schema => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
});
const PROTOCOL = { ...oneOf('TCP UDP SCTP'), default: 'TCP' };
const PORT = { minimum: 1, maximum: 65535 };
const ACCESS_MODES = {
  items: { type: 'string', ...oneOf('ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod') },
};

const CONSTRAINTS: Readonly<Record<string, Schema>> = {
  'V1Container.env': keyedBy('name'),
  'V1Container.imagePullPolicy': oneOf('Always IfNotPresent Never'),
  'V1Container.ports': keyedBy('containerPort', 'protocol'),
  'V1Container.volumeMounts': keyedBy('mountPath'),
  'V1ContainerPort.containerPort': PORT,
  'V1ContainerPort.protocol': PROTOCOL,
  'V1CronJobSpec.concurrencyPolicy': oneOf('Allow Forbid Replace'),
  'V1DeploymentSpec.replicas': { minimum: 0 },
  'V1DeploymentStrategy.type': oneOf('Recreate RollingUpdate'),
  'V1HTTPIngressPath.pathType': oneOf('Exact Prefix ImplementationSpecific'),
  'V1PersistentVolumeClaimSpec.accessModes': ACCESS_MODES,
  'V1PersistentVolumeSpec.accessModes': ACCESS_MODES,
  'V1PodSpec.containers': keyedBy('name'),
  'V1PodSpec.dnsPolicy': oneOf('ClusterFirst ClusterFirstWithHostNet Default None'),
  'V1PodSpec.restartPolicy': oneOf('Always OnFailure Never'),
  'V1PodSpec.volumes': keyedBy('name'),
  'V1RoleRef.kind': oneOf('Role ClusterRole'),
  'V1ServicePort.port': PORT,
  'V1ServicePort.protocol': PROTOCOL,
  'V1ServiceSpec.ports': keyedBy('port', 'protocol'),
  'V1ServiceSpec.type': oneOf('ClusterIP NodePort LoadBalancer ExternalName'),
  'V1Toleration.effect': oneOf('NoSchedule PreferNoSchedule NoExecute'),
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
