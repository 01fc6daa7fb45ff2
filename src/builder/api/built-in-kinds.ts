import { splitApiVersion } from '../../flux/kinds.js';
import type { KnownKind, Schema } from '../../model/api.js';
import type { ObjectType } from '../../model/applied.js';
import { isAtLeast } from '../../syntax/minor-version.js';
import { keyOf } from './definitions.js';
import { MODELS_VERSION, schemaOfModel } from './models.js';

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

export const STABLE_TYPES = Object.entries(STABLE_KINDS).flatMap(([apiVersion, names]) =>
  names
    .split(' ')
    .map((marked) => ({ apiVersion, kind: marked.replace('*', ''), namespaced: !marked.startsWith('*') })),
);

// Where two groups have a type of one name, the model's name starts with its group's.
const MODEL_NAMES: Readonly<Record<string, string>> = {
  'v1/Event': 'CoreV1Event',
  'events.k8s.io/v1/Event': 'EventsV1Event',
  'resource.k8s.io/v1/ResourceClaim': 'ResourceV1ResourceClaim',
};

/** Kubernetes' own kinds. Only the types in use get a schema, since loading all takes half a second. */
export async function builtInKinds(used: readonly ObjectType[], kubeVersion: string | undefined): Promise<KnownKind[]> {
  const mayBeNewer = kubeVersion === undefined || !isAtLeast(MODELS_VERSION, kubeVersion);
  const doubt = mayBeNewer ? `the schema is that of Kubernetes ${MODELS_VERSION}` : undefined;

  const kinds = new Map<string, KnownKind & { versions: Map<string, Schema | undefined> }>();
  for (const { apiVersion, kind, namespaced } of STABLE_TYPES) {
    const { group, version } = splitApiVersion(apiVersion);
    const key = keyOf({ group, kind });
    const versions = kinds.get(key)?.versions ?? new Map<string, Schema | undefined>();
    versions.set(version, undefined);
    kinds.set(key, { group, kind, namespaced, origin: 'kubernetes', versions, doubt });
  }

  for (const type of used) {
    const { apiVersion, version, kind } = type;
    const known = kinds.get(keyOf(type));
    if (!known || !/^v\d+(?:(?:alpha|beta)\d+)?$/.test(version)) continue;
    const schema = await schemaOfModel(MODEL_NAMES[`${apiVersion}/${kind}`] ?? `V${version.slice(1)}${kind}`);
    // A model's name has no group, so that of a stable version may be another group's.
    if (schema && (known.versions.has(version) || /alpha|beta/.test(version))) known.versions.set(version, schema);
  }
  return [...kinds.values()];
}
