import { kindOf } from '../../flux/kinds.js';
import { annotationOf, nameOf, namespaceOf } from '../../flux/metadata.js';
import { ownChartOf } from '../../flux/own-chart.js';
import { CAPTURE } from '../../flux/views/artifact-generator.js';
import { asRelease } from '../../flux/views/helm-release.js';
import { PLACEHOLDER } from '../../model/build.js';
import { type JsonObject, listAt, stringAt, valueAt } from '../../syntax/json.js';
import { byType, fieldsAt, keysAt, namesAt, type Written } from './fields.js';

// What makes what. To teach fluxgate a controller, add a row.

/** The namespace of an object that has none, or that a controller copies to several. */
export const ANY_NAMESPACE = '*';

/** No object, but an entry of CloudNativePG's Cluster that other fields name. */
export const EXTERNAL_CLUSTER = 'externalClusters entry';

export interface Made {
  readonly kind: string;
  /** A placeholder in it stands for any text. */
  readonly name: string;
  /** By default the maker's. */
  readonly namespace?: string;
  /** Its keys, ports or listeners, where all are known. */
  readonly parts?: readonly Written[];
}

type Row = (maker: JsonObject) => readonly Made[];

/** One for each name at the pattern. */
function each(kind: string, pattern: string, namespace?: string): Row {
  return (maker) => namesAt(maker, pattern).map(({ name }) => ({ kind, name, namespace }));
}

/** One, with the first name that is set, or else with the maker's. */
function one(kind: string, patterns: readonly string[] = [], namespace?: string): Row {
  return (maker) => {
    const [first] = patterns.flatMap((pattern) => namesAt(maker, pattern));
    return [{ kind, name: first?.name ?? nameOf(maker), namespace }];
  };
}

/** `%` is the maker's name, and `*` any text. */
function after(kind: string, ...names: string[]): Row {
  return (maker) =>
    names.map((name) => ({ kind, name: name.replace('*', PLACEHOLDER).split('%').join(nameOf(maker)) }));
}

function withKeys(row: Row, keysOf: (maker: JsonObject) => readonly Written[] | undefined): Row {
  return (maker) => row(maker).map((made) => ({ ...made, parts: keysOf(maker) }));
}

/** cert-manager makes a Certificate for each Secret of an annotated Ingress or Gateway. */
function ifIssued(pattern: string): Row {
  const asks = ['cert-manager.io/cluster-issuer', 'cert-manager.io/issuer', 'kubernetes.io/tls-acme'];
  return (maker) => (asks.some((key) => annotationOf(maker, key)) ? each('Secret', pattern)(maker) : []);
}

const fixed = (...names: string[]): Written[] => names.map((name) => ({ name, field: [] }));

export const makerRowsOf = byType<readonly Row[]>({
  ExternalSecret: [withKeys(externalSecret, keysOfExternalSecret)],
  ClusterExternalSecret: [
    one('Secret', ['spec.externalSecretSpec.target.name', 'spec.externalSecretName'], ANY_NAMESPACE),
  ],
  SealedSecret: [
    withKeys(one('Secret'), keysOfSealedSecret),
    withKeys(one('Secret', ['spec.template.metadata.name']), keysOfSealedSecret),
  ],
  OnePasswordItem: [one('Secret')],
  'VaultStaticSecret VaultDynamicSecret VaultPKISecret': [one('Secret', ['spec.destination.name'])],
  SopsSecret: [each('Secret', 'spec.secretTemplates[].name')],
  SecretProviderClass: [each('Secret', 'spec.secretObjects[].secretName')],
  ClusterSecret: [one('Secret', [], ANY_NAMESPACE)],
  'InfisicalSecret DopplerSecret': [
    each('Secret', 'spec.managedSecretReference.secretName', ANY_NAMESPACE),
    each('Secret', 'spec.managedKubeSecretReferences[].secretName', ANY_NAMESPACE),
    each('Secret', 'spec.managedSecret.name', ANY_NAMESPACE),
  ],
  Certificate: [withKeys(one('Secret', ['spec.secretName']), keysOfCertificate)],
  'Bundle.trust.cert-manager.io': [one('ConfigMap', [], ANY_NAMESPACE), one('Secret', [], ANY_NAMESPACE)],
  Ingress: [ifIssued('spec.tls[].secretName')],
  'Gateway ListenerSet': [ifIssued('spec.listeners[].tls.certificateRefs[].name')],
  Middleware: [(maker) => [{ kind: 'Middleware', name: traefikNameOf(maker), namespace: ANY_NAMESPACE }]],
  ObjectBucketClaim: [one('Secret'), one('ConfigMap')],
  StatefulSet: [claimsOfStatefulSet],
  'ReplicationDestination.volsync.backube': [after('PersistentVolumeClaim', 'volsync-%-*')],
  'Cluster.postgresql.cnpg.io': [
    after('Secret', '%-app', '%-superuser', '%-ca', '%-server', '%-replication'),
    after('Service', '%-rw', '%-ro', '%-r', '%-any'),
    each('Service', 'spec.managed.services.additional[].serviceTemplate.metadata.name'),
    each(EXTERNAL_CLUSTER, 'spec.externalClusters[].name'),
  ],
  'Prometheus.monitoring.coreos.com': [after('Service', 'prometheus-operated')],
  'Alertmanager.monitoring.coreos.com': [after('Service', 'alertmanager-operated')],
  'ThanosRuler.monitoring.coreos.com': [after('Service', 'thanos-ruler-operated')],
  'CephCluster.ceph.rook.io': ['Service', 'Secret', 'ConfigMap'].map((kind) => after(kind, 'rook-*')),
  'ClusterPolicy Policy.kyverno.io': [generatedByKyverno],
  ArtifactGenerator: [artifactsOf],
  HelmRelease: [madeForRelease, classesOfRelease],
  'ServiceAccount.talos.dev': [one('Secret')],
});

/** For a kind without a row: Crossplane's resources are of any kind. */
export const OTHER_ROWS: readonly Row[] = [
  (maker) => {
    const namespace = stringAt(maker, 'spec', 'writeConnectionSecretToRef', 'namespace');
    return each('Secret', 'spec.writeConnectionSecretToRef.name', namespace)(maker);
  },
];

function externalSecret(maker: JsonObject): readonly Made[] {
  return one(stringAt(maker, 'spec', 'target', 'manifest', 'kind') ?? 'Secret', ['spec.target.name'])(maker);
}

/** A template's data replaces what is fetched, unless it is merged. */
function keysOfExternalSecret(maker: JsonObject): Written[] | undefined {
  const target = valueAt(maker, 'spec', 'target');
  const isShared = /Merge|None/.test(stringAt(target, 'creationPolicy') ?? '');
  if (isShared || listAt(target, 'template', 'templateFrom').length > 0) return undefined;
  const templated = keysAt(maker, 'spec.target.template.data');
  if (templated.some(({ name }) => name.includes('{{'))) return undefined;
  if (templated.length > 0 && stringAt(target, 'template', 'mergePolicy') !== 'Merge') return templated;
  if (listAt(maker, 'spec', 'dataFrom').length > 0) return undefined;
  return [...templated, ...namesAt(maker, 'spec.data[].secretKey')];
}

function keysOfSealedSecret(maker: JsonObject): Written[] | undefined {
  if (JSON.stringify(maker).includes('sealedsecrets.bitnami.com/patch')) return undefined;
  return [...keysAt(maker, 'spec.encryptedData'), ...keysAt(maker, 'spec.template.data')];
}

function keysOfCertificate(maker: JsonObject): Written[] | undefined {
  const hasMore = fieldsAt(maker, 'spec.keystores|additionalOutputFormats').length > 0;
  return hasMore ? undefined : fixed('tls.crt', 'tls.key', 'ca.crt');
}

/** How an annotation names it. */
function traefikNameOf(middleware: JsonObject): string {
  return `${`${namespaceOf(middleware)}-${nameOf(middleware)}`.replace(/[^a-z\d]+/gi, '-')}@kubernetescrd`;
}

function claimsOfStatefulSet(maker: JsonObject): Made[] {
  return namesAt(maker, 'spec.volumeClaimTemplates[].metadata.name').map(({ name }) => ({
    kind: 'PersistentVolumeClaim',
    name: `${name}-${nameOf(maker)}-${PLACEHOLDER}`,
  }));
}

function generatedByKyverno(maker: JsonObject): Made[] {
  return listAt(maker, 'spec', 'rules').flatMap((rule) => {
    const name = stringAt(rule, 'generate', 'name')?.replace(/\{\{.*\}\}/, PLACEHOLDER);
    return name ? { kind: stringAt(rule, 'generate', 'kind') ?? '', name, namespace: ANY_NAMESPACE } : [];
  });
}

/** What a `pathPattern` captures is as unknown here as a variable can be. */
function artifactsOf(maker: JsonObject): Made[] {
  const names = namesAt(maker, 'spec.artifacts[].name');
  return names.map(({ name }) => ({ kind: 'ExternalArtifact', name: name.replace(CAPTURE, PLACEHOLDER) }));
}

function madeForRelease(release: JsonObject): Made[] {
  if (kindOf(release) !== 'HelmRelease') return [];
  const { chart, targetNamespace } = asRelease(release).spec;
  const made: Made[] = [];
  if (chart.spec.chart) made.push({ kind: 'HelmChart', ...ownChartOf(release, namespaceOf(release)) });
  if (targetNamespace && valueAt(release, 'spec', 'install', 'createNamespace') === true) {
    made.push({ kind: 'Namespace', name: targetNamespace, namespace: '' });
  }
  return made;
}

/** Known without the chart, by the values that ingress controllers and storage drivers have in common. */
function classesOfRelease(release: JsonObject): Made[] {
  const { chart, chartRef } = asRelease(release).spec;
  const values = valueAt(release, 'spec', 'values') ?? {};
  const named = namesAt(values, 'controller.ingressClassResource.name').map(({ name }) => name);
  const isNginx = (chart.spec.chart ?? chartRef.name) === 'ingress-nginx';
  const ingress = named.length === 0 && isNginx ? ['nginx'] : named;
  const storage = ['storageClass.name', 'storageClasses[].name', 'cephBlockPools|cephFileSystems[].storageClass.name'];
  return [
    ...ingress.map((name) => ({ kind: 'IngressClass', name })),
    ...storage.flatMap((pattern) => namesAt(values, pattern)).map(({ name }) => ({ kind: 'StorageClass', name })),
  ];
}

/** The keys, ports or listeners that an object has as it is written. Undefined where a controller may add some. */
export const partsReaderOf = byType<(object: JsonObject) => Written[] | undefined>({
  'ConfigMap. Secret.': (holder) => {
    const annotations = keysAt(holder, 'metadata.annotations|labels');
    const isFilled = annotations.some(({ name }) => FILLS_IN.test(name));
    return isFilled ? undefined : keysAt(holder, 'data|stringData|binaryData');
  },
  'Service.': (service) =>
    stringAt(service, 'spec', 'type') === 'ExternalName' ? undefined : namesAt(service, 'spec.ports[].name|port'),
  'Gateway.gateway.networking.k8s.io': (gateway) => namesAt(gateway, 'spec.listeners[].name'),
});

const FILLS_IN = /\/reflects$|\/replicate-from$|^secret-generator\.|service-account\.name$|inject|^sealedsecrets\./;
