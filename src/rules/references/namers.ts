import type { BuiltObject } from '../../model/build.js';
import { type Json, stringAt, valueAt } from '../../syntax/json.js';
import { byType } from './fields.js';
import { EXTERNAL_CLUSTER } from './makers.js';

// Who names what. To teach fluxgate a reference, add a row.

/** Each has a rule. */
export type Purpose = 'source' | 'dependency' | 'values' | 'variables' | 'health' | 'namespace' | 'object';

export interface Row {
  /** Of the name. The map that holds it is the entry, whose `optional` and `kind` count too. */
  readonly at: string;
  /** Where the entry states none. */
  readonly kind?: string;
  /** By default `object`. */
  readonly purpose?: Purpose;
  /** The entry may state a `namespace`. */
  readonly crosses?: boolean;
  /** Within the entry: the keys, ports or listeners that it needs of the object. */
  readonly parts?: string;
  /** The object is often left out on purpose, or made by hand, so it takes a look-alike to show a mistake. */
  readonly isWeak?: boolean;
  readonly unless?: (owner: BuiltObject, entry: Json | undefined) => boolean;
}

interface Namer {
  /** What comes of a missing object. */
  readonly effect: string;
  readonly rows: readonly Row[];
}

const CONTAINER = 'containers|initContainers[]';

/** Below a pod's `spec`. */
export const POD: Namer = {
  effect: 'the pod does not start',
  rows: [
    { at: 'serviceAccountName', kind: 'ServiceAccount' },
    { at: 'priorityClassName', kind: 'PriorityClass', isWeak: true },
    { at: 'runtimeClassName', kind: 'RuntimeClass', isWeak: true },
    { at: 'resourceClaims[].resourceClaimTemplateName', kind: 'ResourceClaimTemplate' },
    { at: 'imagePullSecrets[].name', kind: 'Secret', isWeak: true },
    { at: `${CONTAINER}.env[].valueFrom.configMapKeyRef.name`, kind: 'ConfigMap', parts: 'key' },
    { at: `${CONTAINER}.env[].valueFrom.secretKeyRef.name`, kind: 'Secret', parts: 'key' },
    { at: `${CONTAINER}.envFrom[].configMapRef.name`, kind: 'ConfigMap' },
    { at: `${CONTAINER}.envFrom[].secretRef.name`, kind: 'Secret' },
    { at: 'volumes[].configMap.name', kind: 'ConfigMap', parts: 'items[].key' },
    { at: 'volumes[].secret.secretName', kind: 'Secret', parts: 'items[].key' },
    { at: 'volumes[].projected.sources[].configMap.name', kind: 'ConfigMap', parts: 'items[].key' },
    { at: 'volumes[].projected.sources[].secret.name', kind: 'Secret', parts: 'items[].key' },
    { at: 'volumes[].csi.volumeAttributes.secretProviderClass', kind: 'SecretProviderClass' },
    { at: 'volumes[].persistentVolumeClaim.claimName', kind: 'PersistentVolumeClaim' },
  ],
};

const isRemote = ({ value }: BuiltObject): boolean => Boolean(valueAt(value, 'spec', 'kubeConfig'));
// With `wait`, Flux ignores the list.
const skipsChecks = (owner: BuiltObject): boolean => isRemote(owner) || valueAt(owner.value, 'spec', 'wait') === true;
// A chart may bind the accounts of other charts, in case those are installed.
const isNoAccount: Row['unless'] = ({ rendering }, entry) =>
  Boolean(rendering) || stringAt(entry, 'kind') !== 'ServiceAccount';
// Kubernetes brings these.
const isGivenRole: Row['unless'] = ({ rendering }, entry) =>
  Boolean(rendering) ||
  /^(?:admin|cluster-admin|edit|view|extension-apiserver-.*|system:.*)$/.test(stringAt(entry, 'name') ?? '');
const isBound = ({ value }: BuiltObject): boolean => stringAt(value, 'spec', 'volumeName') !== undefined;

const DEPENDS_ON = { at: 'spec.dependsOn[].name', purpose: 'dependency', crosses: true } as const;
const SOURCE = { purpose: 'source', crosses: true } as const;
const INGRESS_BACKEND = { kind: 'Service', parts: 'port.name|number' } as const;

const MOVER: readonly Row[] = [
  { at: 'spec.restic|kopia.repository', kind: 'Secret' },
  { at: 'spec.restic|kopia.storageClassName|cacheStorageClassName', kind: 'StorageClass', isWeak: true },
  { at: 'spec.restic|kopia.volumeSnapshotClassName', kind: 'VolumeSnapshotClass', isWeak: true },
];

export const namerOf = byType<Namer>({
  'Kustomization.kustomize.toolkit.fluxcd.io': {
    effect: 'the Kustomization fails',
    rows: [
      { ...DEPENDS_ON, kind: 'Kustomization' },
      { ...SOURCE, at: 'spec.sourceRef.name' },
      { at: 'spec.postBuild.substituteFrom[].name', purpose: 'variables' },
      { at: 'spec.healthChecks[].name', purpose: 'health', crosses: true, unless: skipsChecks },
    ],
  },
  'HelmRelease.helm.toolkit.fluxcd.io': {
    effect: 'the release fails',
    rows: [
      { ...DEPENDS_ON, kind: 'HelmRelease' },
      { ...SOURCE, at: 'spec.chartRef.name' },
      { ...SOURCE, at: 'spec.chart.spec.sourceRef.name' },
      { at: 'spec.valuesFrom[].name', purpose: 'values' },
      { at: 'spec.targetNamespace|storageNamespace', purpose: 'namespace', kind: 'Namespace', unless: isRemote },
    ],
  },
  'HelmChart.source.toolkit.fluxcd.io': {
    effect: 'it gets no artifact',
    rows: [{ at: 'spec.sourceRef.name', purpose: 'source' }],
  },
  'GitRepository.source.toolkit.fluxcd.io': {
    effect: 'it gets no artifact',
    rows: [{ at: 'spec.include[].repository.name', purpose: 'source', kind: 'GitRepository' }],
  },
  'ImagePolicy.image.toolkit.fluxcd.io': {
    effect: 'it selects no image',
    rows: [{ at: 'spec.imageRepositoryRef.name', kind: 'ImageRepository', crosses: true }],
  },
  'ImageUpdateAutomation.image.toolkit.fluxcd.io': {
    effect: 'no image is updated',
    rows: [{ at: 'spec.sourceRef.name', kind: 'GitRepository', crosses: true }],
  },
  'Alert.notification.toolkit.fluxcd.io': {
    effect: 'nothing is sent',
    rows: [
      { at: 'spec.providerRef.name', kind: 'Provider' },
      { at: 'spec.eventSources[].name', crosses: true },
    ],
  },
  'Provider.notification.toolkit.fluxcd.io Receiver.notification.toolkit.fluxcd.io': {
    effect: 'no event gets through',
    rows: [
      { at: 'spec.secretRef.name', kind: 'Secret', isWeak: true },
      { at: 'spec.resources[].name', crosses: true },
    ],
  },
  'Ingress.networking.k8s.io': {
    effect: 'requests fail',
    rows: [
      { at: 'spec.ingressClassName', kind: 'IngressClass' },
      { at: 'spec.tls[].secretName', kind: 'Secret', isWeak: true },
      { ...INGRESS_BACKEND, at: 'spec.defaultBackend.service.name' },
      { ...INGRESS_BACKEND, at: 'spec.rules[].http.paths[].backend.service.name' },
    ],
  },
  'HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute': {
    effect: 'requests fail',
    rows: [
      { at: 'spec.parentRefs[].name', kind: 'Gateway', crosses: true, parts: 'sectionName' },
      { at: 'spec.rules[].backendRefs[].name', kind: 'Service', crosses: true, parts: 'port' },
      { at: 'spec.rules[].filters[].requestMirror.backendRef.name', kind: 'Service', crosses: true, parts: 'port' },
      { at: 'spec.rules[].filters[].extensionRef.name' },
    ],
  },
  'Gateway.gateway.networking.k8s.io': {
    effect: 'the listener does not serve',
    rows: [
      { at: 'spec.gatewayClassName', kind: 'GatewayClass', isWeak: true },
      { at: 'spec.infrastructure.parametersRef.name' },
      { at: 'spec.listeners[].tls.certificateRefs[].name', kind: 'Secret', crosses: true },
    ],
  },
  'GatewayClass.gateway.networking.k8s.io': {
    effect: 'the class is not accepted',
    rows: [{ at: 'spec.parametersRef.name', crosses: true }],
  },
  'VirtualService.networking.istio.io': {
    effect: 'requests fail',
    rows: [{ at: 'spec.http|tcp|tls[].route[].destination.host', kind: 'Service', parts: 'port.number' }],
  },
  'IngressRoute IngressRouteTCP IngressRouteUDP': {
    effect: 'Traefik drops the route',
    rows: [
      { at: 'spec.routes[].services[].name', kind: 'Service', crosses: true, parts: 'port' },
      { at: 'spec.routes[].middlewares[].name', kind: 'Middleware', crosses: true, unless: isBelowHttp },
      { at: 'spec.tls.secretName', kind: 'Secret', isWeak: true },
    ],
  },
  Middleware: {
    effect: 'Traefik drops its routes',
    rows: [
      { at: 'spec.chain.middlewares[].name', kind: 'Middleware', crosses: true },
      { at: 'spec.basicAuth|digestAuth.secret', kind: 'Secret' },
    ],
  },
  'HorizontalPodAutoscaler ScaledObject': {
    effect: 'nothing is scaled',
    rows: [
      { at: 'spec.scaleTargetRef.name', kind: 'Deployment' },
      { at: 'spec.triggers[].authenticationRef.name', kind: 'TriggerAuthentication' },
    ],
  },
  VerticalPodAutoscaler: { effect: 'nothing is scaled', rows: [{ at: 'spec.targetRef.name' }] },
  'Certificate.cert-manager.io': {
    effect: 'no certificate is issued',
    rows: [{ at: 'spec.issuerRef.name', kind: 'Issuer' }],
  },
  'Issuer.cert-manager.io ClusterIssuer.cert-manager.io': {
    effect: 'no certificate is issued',
    rows: [
      {
        at: 'spec.acme.solvers[].dns01.cloudflare.apiTokenSecretRef|apiKeySecretRef.name',
        kind: 'Secret',
        parts: 'key',
      },
      { at: 'spec.ca.secretName', kind: 'Secret', isWeak: true },
    ],
  },
  'ClusterExternalSecret.external-secrets.io': {
    effect: 'its Secrets are not made',
    rows: [{ at: 'spec.externalSecretSpec.secretStoreRef.name', kind: 'SecretStore' }],
  },
  'ExternalSecret.external-secrets.io': {
    effect: 'its Secret is not made',
    rows: [
      { at: 'spec.secretStoreRef.name', kind: 'SecretStore' },
      { at: 'spec.data|dataFrom[].sourceRef.storeRef.name', kind: 'SecretStore' },
      { at: 'spec.dataFrom[].sourceRef.generatorRef.name' },
      { at: 'spec.target.template.templateFrom[].configMap.name', kind: 'ConfigMap', parts: 'items[].key' },
    ],
  },
  'PushSecret.external-secrets.io': {
    effect: 'nothing is pushed',
    rows: [
      { at: 'spec.secretStoreRefs[].name', kind: 'SecretStore' },
      { at: 'spec.selector.secret.name', kind: 'Secret' },
    ],
  },
  'PersistentVolumeClaim.': {
    effect: 'the claim stays pending',
    rows: [
      { at: 'spec.storageClassName', kind: 'StorageClass', isWeak: true, unless: isBound },
      { at: 'spec.volumeName', kind: 'PersistentVolume', isWeak: true },
      { at: 'spec.dataSourceRef.name', crosses: true, isWeak: true, unless: isBound },
    ],
  },
  'ReplicationSource.volsync.backube': {
    effect: 'no backup is made',
    rows: [{ at: 'spec.sourcePVC', kind: 'PersistentVolumeClaim' }, ...MOVER],
  },
  'ReplicationDestination.volsync.backube': { effect: 'nothing is restored', rows: MOVER },
  'StatefulSet.apps': {
    effect: 'its claims stay pending',
    rows: [{ at: 'spec.volumeClaimTemplates[].spec.storageClassName', kind: 'StorageClass', isWeak: true }],
  },
  'Plan.upgrade.cattle.io': {
    effect: 'no node is upgraded',
    rows: [
      { at: 'spec.serviceAccountName', kind: 'ServiceAccount' },
      { at: 'spec.secrets[].name', kind: 'Secret' },
    ],
  },
  'ObjectStore.barmancloud.cnpg.io': {
    effect: 'no backup is made',
    rows: [{ at: 'spec.configuration.s3Credentials.accessKeyId|secretAccessKey.name', kind: 'Secret', parts: 'key' }],
  },
  'ScheduledBackup.postgresql.cnpg.io Pooler.postgresql.cnpg.io Database.postgresql.cnpg.io': {
    effect: 'it does nothing',
    rows: [{ at: 'spec.cluster.name', kind: 'Cluster' }],
  },
  'Cluster.postgresql.cnpg.io': {
    effect: 'the database is not set up as written',
    rows: [
      { at: 'spec.bootstrap.recovery|pg_basebackup.source', kind: EXTERNAL_CLUSTER },
      { at: 'spec.plugins[].parameters.barmanObjectName', kind: 'ObjectStore' },
      { at: 'spec.externalClusters[].plugin.parameters.barmanObjectName', kind: 'ObjectStore', isWeak: true },
      { at: 'spec.storage|walStorage.storageClass', kind: 'StorageClass', isWeak: true },
      { at: 'spec.superuserSecret.name', kind: 'Secret' },
      { at: 'spec.bootstrap.initdb|recovery.secret.name', kind: 'Secret' },
      { at: 'spec.managed.roles[].passwordSecret.name', kind: 'Secret' },
      {
        at: 'spec.backup.barmanObjectStore.s3Credentials.accessKeyId|secretAccessKey.name',
        kind: 'Secret',
        parts: 'key',
      },
    ],
  },
  'RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io': {
    effect: 'no pod gets these rights',
    rows: [
      { at: 'subjects[].name', crosses: true, unless: isNoAccount },
      { at: 'roleRef.name', isWeak: true, unless: isGivenRole },
    ],
  },
  'GrafanaDashboard.grafana.integreatly.org': {
    effect: 'Grafana does not get the dashboard',
    rows: [{ at: 'spec.configMapRef.name', kind: 'ConfigMap', parts: 'key' }],
  },
});

/** For any kind whose name ends in `Policy`, as Gateway API has them. */
export const POLICY: Namer = {
  effect: 'the policy applies to nothing',
  rows: [
    { at: 'spec.targetRefs[].name', crosses: true },
    { at: 'spec.targetRef.name', crosses: true },
  ],
};

/** Its middlewares are of another kind. */
function isBelowHttp({ value }: BuiltObject): boolean {
  return value.kind !== 'IngressRoute';
}
