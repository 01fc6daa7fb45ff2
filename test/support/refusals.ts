// Wrong objects and their right twins, for the rules on what the API server would refuse. A real API server judges
// them in test/cluster, and a real kustomize-controller in test/flux.

const text = { type: 'string' };
const whole = { type: 'integer' };
const map = (properties, more) => ({ type: 'object', properties, ...more });
const rules = (...list) => ({ 'x-kubernetes-validations': list });

export function definitionOf(kind, spec, { scope = 'Namespaced', versions = { v1: true } } = {}) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: 'example.com',
      scope,
      names: { kind, plural },
      versions: Object.entries(versions).map(([name, served]) => ({
        name,
        served,
        storage: name === 'v1',
        schema: { openAPIV3Schema: map({ spec }) },
      })),
    },
  };
}

const EITHER = [{ required: ['to'] }, { required: ['via'] }];
const FORMATS = ['date', 'date-time', 'duration', 'ipv4', 'ipv6', 'cidr', 'mac', 'uuid', 'uri', 'hostname', 'email'];
const WIDGET_SPEC = map(
  {
    size: { ...text, enum: ['small', 'large'], default: 'small' },
    count: { ...whole, minimum: 1, maximum: 9 },
    ratio: { type: 'number', ...rules({ rule: 'self * 2.0 < 5.0' }) },
    code: { ...text, minLength: 2, maxLength: 3, pattern: '^\\p{L}+$' },
    port: { 'x-kubernetes-int-or-string': true },
    note: { ...text, nullable: true },
    tags: { type: 'array', items: text, maxItems: 2, 'x-kubernetes-list-type': 'set' },
    limits: { type: 'object', additionalProperties: whole },
    owner: map({ name: text, team: text }, { required: ['name'] }),
    open: map({ inner: map({ known: text }) }, { 'x-kubernetes-preserve-unknown-fields': true }),
    blank: { type: 'object' },
    template: { type: 'object', 'x-kubernetes-embedded-resource': true, properties: { spec: map({ known: text }) } },
    range: map(
      { min: { ...whole, default: 5 }, max: whole },
      rules({ rule: 'self.min <= self.max', message: 'min must not exceed max', fieldPath: '.max' }),
    ),
    spelled: map({ namespace: text, 'a-b': text }, rules({ rule: 'has(self.__namespace__) && has(self.a__dash__b)' })),
    wait: map({ upTo: { ...text, format: 'duration' } }, rules({ rule: "self.upTo < duration('1h')" })),
    fixed: { ...whole, ...rules({ rule: 'self == oldSelf && self > 100' }) },
    source: map({ git: text, oci: text }, { oneOf: [{ required: ['git'] }, { required: ['oci'] }] }),
    route: map({ to: text, via: text }, { oneOf: [{ not: { anyOf: EITHER } }, ...EITHER] }),
    contact: map({ to: text, via: text }, { anyOf: EITHER }),
    login: map({ to: text, via: text }, { not: { required: ['to', 'via'] } }),
    zone: { ...text, allOf: [{ minLength: 2 }, { pattern: '^[a-z]+$' }], not: { enum: ['none'] } },
    address: { ...text, maxLength: 9, oneOf: [{ format: 'ipv4' }, { format: 'ipv6' }] },
    ...Object.fromEntries(FORMATS.map((format) => [format, { ...text, format }])),
    step: { ...whole, multipleOf: 5 },
    quarter: { type: 'number', multipleOf: 0.25 },
    share: { 'x-kubernetes-int-or-string': true, anyOf: [whole, text] },
    memory: { ...text, maxLength: 9, ...rules({ rule: 'isQuantity(self)' }) },
  },
  { required: ['size'] },
);

export const DEFINITIONS = [
  definitionOf('Widget', WIDGET_SPEC, { versions: { v1beta1: false, v1: true } }),
  definitionOf('Region', map({}), { scope: 'Cluster' }),
];

const of = (apiVersion, kind) => (fields, metadata) => ({
  apiVersion,
  kind,
  ...fields,
  metadata: { namespace: 'default', ...metadata },
});
const withSpec =
  (apiVersion, kind, base) =>
  (spec = {}, metadata = {}) =>
    of(apiVersion, kind)({ spec: { ...base, ...spec } }, metadata);
const podOf = (container, pod, labels) => ({
  metadata: { labels: { app: 'a', ...labels } },
  spec: { containers: [{ name: 'app', image: 'app', ...container }], ...pod },
});
const workload = { selector: { matchLabels: { app: 'a' } }, template: podOf() };

export const configMap = (data, metadata) => of('v1', 'ConfigMap')({ data }, metadata);
export const secret = of('v1', 'Secret');
export const widget = withSpec('example.com/v1', 'Widget');
export const deployment = withSpec('apps/v1', 'Deployment', workload);
export const container = (fields) => deployment({ template: podOf(fields) });
export const statefulSet = (fields) => withSpec('apps/v1', 'StatefulSet', workload)({ template: podOf(fields) });
export const gitRepository = withSpec('source.toolkit.fluxcd.io/v1', 'GitRepository', {
  interval: '1h',
  url: 'https://git.example.com/a',
  suspend: true,
});
export const release = withSpec('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {
  interval: '1h',
  chartRef: { kind: 'OCIRepository', name: 'chart' },
  suspend: true,
});
export const ociRepository = withSpec('source.toolkit.fluxcd.io/v1', 'OCIRepository', {
  interval: '1h',
  url: 'oci://registry.example.com/a',
  suspend: true,
});
export const cronJob = withSpec('batch/v1', 'CronJob', {
  schedule: '0 0 1 1 *',
  jobTemplate: { spec: { template: podOf({}, { restartPolicy: 'Never' }) } },
});
const pod = (fields) => deployment({ template: podOf({}, fields) });
const service = withSpec('v1', 'Service', { ports: [{ port: 80 }] });
const claim = withSpec('v1', 'PersistentVolumeClaim', {
  accessModes: ['ReadWriteOnce'],
  resources: { requests: { storage: 1000 } },
});
const volume = withSpec('v1', 'PersistentVolume', {
  accessModes: ['ReadWriteOnce'],
  capacity: { storage: 1000 },
  hostPath: { path: '/data' },
});
const scaler = withSpec('autoscaling/v2', 'HorizontalPodAutoscaler', {
  scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' },
  maxReplicas: 2,
});
const backend = { service: { name: 'a', port: { number: 80 } } };
const ingress = (path) =>
  withSpec('networking.k8s.io/v1', 'Ingress')({ rules: [{ http: { paths: [{ path: '/', backend, ...path }] } }] });
export const role = (rule, metadata) =>
  of('rbac.authorization.k8s.io/v1', 'Role')(
    { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'], ...rule }] },
    metadata,
  );
const binding = (roleRef) => of('rbac.authorization.k8s.io/v1', 'RoleBinding')({ roleRef });
const job = (fields) => withSpec('batch/v1', 'Job')({ template: podOf({}, fields) });
const budget = withSpec('policy/v1', 'PodDisruptionBudget', { selector: workload.selector });
const host = (name) => withSpec('networking.k8s.io/v1', 'Ingress')({ rules: [{ host: name }] });
const clusterBinding = (subject) =>
  of('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding')(
    { roleRef: { kind: 'ClusterRole', name: 'view' }, subjects: [{ kind: 'ServiceAccount', name: 'a', ...subject }] },
    NO_NAMESPACE,
  );
const mounting = (name) => podOf({ volumeMounts: [{ name, mountPath: '/data' }] }, { volumes: [{ name: 'cache' }] });
const claiming = (name) =>
  withSpec(
    'apps/v1',
    'StatefulSet',
    workload,
  )({
    template: mounting(name),
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim().spec }],
  });
const networkPolicy = withSpec('networking.k8s.io/v1', 'NetworkPolicy', { podSelector: {} });
const daemonSet = withSpec('apps/v1', 'DaemonSet', workload);
const SPREAD = { maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'ScheduleAnyway' };
const storageClass = (fields) => of('storage.k8s.io/v1', 'StorageClass')(fields, NO_NAMESPACE);

export const NO_NAMESPACE = { namespace: undefined };
const CONTAINER = 'spec.template.spec.containers[0]';

/** The twins that one function makes of a wrong and a right value. */
const twins = (field, make, wrong, right) => ({ field, wrong: make(wrong), right: make(right) });
const spec = (make, key, wrong, right, field = `spec.${key}`) =>
  twins(field, (value) => make({ [key]: value }), wrong, right);
const inContainer = (key, wrong, right, below = '') =>
  spec(container, key, wrong, right, `${CONTAINER}.${key}${below}`);
const inPod = (key, wrong, right, below = '') => spec(pod, key, wrong, right, `spec.template.spec.${key}${below}`);
const inWidget = (key, wrong, right, below = '') => spec(widget, key, wrong, right, `spec.${key}${below}`);
const version = (right, apiVersion) => ({ field: 'apiVersion', wrong: { ...right, apiVersion }, right });
const named = (make, wrong, right) => twins('metadata.name', (name) => make({}, { name }), wrong, right);
const inMetadata = (key, field, wrong, right) =>
  twins(`metadata.${key}${field}`, (value) => configMap({}, { [key]: value }), wrong, right);
/** The same for a part of a pod, in which `key` is set to each value. `path` leads to that part. */
const inPart = (path, make, key, wrong, right) =>
  twins(
    `spec.template.spec.${path}${wrong === undefined ? '' : `.${key}`}`,
    (value) => make({ [key]: value }),
    wrong,
    right,
  );
const inVolume = (source, base, ...rest) =>
  inPart(`volumes[0].${source}`, (set) => pod({ volumes: [{ name: 'a', [source]: { ...base, ...set } }] }), ...rest);
const inProbe = (handler, base, ...rest) =>
  inPart(
    `containers[0].livenessProbe.${handler}`,
    (set) => container({ livenessProbe: { [handler]: { ...base, ...set } } }),
    ...rest,
  );
const inSpread = (...rest) =>
  inPart('topologySpreadConstraints[0]', (set) => pod({ topologySpreadConstraints: [{ ...SPREAD, ...set }] }), ...rest);
const inKeyOf = (source) =>
  inPart(
    `containers[0].env[0].valueFrom.${source}`,
    (set) => container({ env: [{ name: 'A', valueFrom: { [source]: { name: 'a', ...set } } }] }),
    'key',
    undefined,
    'a',
  );
const withMode = (field, make, wrong, right) =>
  twins(
    `spec.template.spec.volumes[0].${field}`,
    (mode) => pod({ volumes: [{ name: 'a', ...make(mode) }] }),
    wrong,
    right,
  );
/** The object is applied, but without that field. */
const silent = (entry) => ({ ...entry, isSilent: true });

const BY_RULE = {
  'namespace-not-specified': [
    { field: 'metadata', wrong: configMap({}, NO_NAMESPACE), right: volume({}, NO_NAMESPACE) },
    { field: 'metadata', wrong: widget({}, NO_NAMESPACE), right: of('example.com/v1', 'Region')({}, NO_NAMESPACE) },
    { field: 'metadata', wrong: gitRepository({}, NO_NAMESPACE), right: gitRepository() },
  ],
  'api-version-not-served': [
    version(ociRepository(), 'source.toolkit.fluxcd.io/v1beta2'),
    version(release(), 'helm.toolkit.fluxcd.io/v2beta2'),
    version(gitRepository(), 'source.toolkit.fluxcd.io/v2'),
    version(cronJob(), 'batch/v1beta1'),
    version(ingress({ pathType: 'Prefix' }), 'extensions/v1beta1'),
    version(scaler(), 'autoscaling/v2beta2'),
    version(deployment(), 'v1'),
    version(deployment(), 'app/v1'),
    version(deployment(), 'apps/v2'),
    version(widget(), 'example.com/v1beta1'),
    version(widget(), 'example.com/v2'),
    twins('kind', (kind) => ({ ...configMap({}), kind }), 'Configmap', 'ConfigMap'),
  ],
  'field-invalid': [
    spec(gitRepository, 'interval', '2d', '48h'),
    spec(gitRepository, 'timeout', '1h', '60m'),
    spec(gitRepository, 'interval', undefined, '1m', 'spec'),
    spec(gitRepository, 'interval', null, '1m'),
    spec(release, 'driftDetection', { mode: 'enable' }, { mode: 'enabled' }, 'spec.driftDetection.mode'),
    spec(release, 'maxHistory', '3', 3),
    { field: 'spec.dependsOn', wrong: release({ dependsOn: null }), right: release({ values: null }) },
    spec(release, 'valuesFrom', { kind: 'Secret', name: 'a' }, []),
    inWidget('port', null, 80),
    {
      field: 'spec.owner',
      wrong: widget({ owner: null }),
      right: widget({ open: { a: null } }, { finalizers: null, labels: null }),
    },
    inWidget('size', 'huge', undefined),
    inWidget('size', '', null),
    inWidget('count', 0, 1),
    inWidget('count', 10, 9),
    inWidget('count', 1.5, 2),
    inWidget('code', 'a', 'äöü'),
    inWidget('code', 'abcd', 'abc'),
    inWidget('code', 'a1', 'ab'),
    inWidget('port', true, 'http'),
    inWidget('note', [], null),
    inWidget('tags', ['a', 'b', 'c'], []),
    inWidget('tags', ['a', 'a'], ['a', 'b'], '[1]'),
    inWidget('tags', [null], ['a'], '[0]'),
    inWidget('tags', 'a', ['a']),
    inWidget('limits', { a: null }, { a: 1 }, '.a'),
    inWidget('owner', { team: 'a' }, { name: 'a' }),
    inWidget('owner', { name: 'a', team: null }, { name: 'a' }, '.team'),
    spec(deployment, 'replicas', '2', null),
    spec(deployment, 'replicas', -1, 0),
    spec(deployment, 'selector', undefined, workload.selector, 'spec'),
    spec(deployment, 'strategy', { type: 'Rolling' }, { type: '' }, 'spec.strategy.type'),
    inContainer('imagePullPolicy', 'always', ''),
    spec(container, 'image', undefined, 'app', CONTAINER),
    inContainer('env', { A: 'a' }, null),
    inContainer('env', [{ value: 'a' }], [{ name: 'A', value: null }], '[0]'),
    inContainer('env', [{ name: 'A' }, { name: 'A' }], [{ name: 'A' }, { name: 'B' }], '[1]'),
    inContainer(
      'resources',
      { limits: { memory: '512MB' } },
      { limits: { cpu: 0.5, memory: '1e9' } },
      '.limits.memory',
    ),
    inContainer('ports', [{ containerPort: 70000 }], [{ containerPort: 80 }], '[0].containerPort'),
    inContainer('ports', [{ name: 'http' }], [], '[0]'),
    inContainer(
      'ports',
      [{ containerPort: 53 }, { containerPort: 53, protocol: 'TCP' }],
      [{ containerPort: 53 }, { containerPort: 53, protocol: 'UDP' }],
      '[1]',
    ),
    inContainer('volumeMounts', [{ name: 'data' }], null, '[0]'),
    spec(container, 'name', undefined, 'app', CONTAINER),
    spec(statefulSet, 'imagePullPolicy', 'always', 'Always', `${CONTAINER}.imagePullPolicy`),
    inPod('dnsPolicy', 'Host', 'ClusterFirstWithHostNet'),
    inPod('restartPolicy', 'always', 'Always'),
    inPod('tolerations', [{ key: 'a', effect: 'NoRun' }], [{ key: 'a', effect: '' }], '[0].effect'),
    inPod('volumes', [{ name: 'a' }, { name: 'a' }], [{ name: 'a', emptyDir: { sizeLimit: 5 } }], '[1]'),
    spec(service, 'type', 'Loadbalancer', 'ClusterIP'),
    spec(service, 'ports', [{ port: '80' }], [{ port: 80, targetPort: 'http' }], 'spec.ports[0].port'),
    spec(
      service,
      'ports',
      [{ port: 80, protocol: 'HTTP' }],
      [{ port: 80, protocol: 'SCTP' }],
      'spec.ports[0].protocol',
    ),
    spec(service, 'ports', [{ targetPort: 80 }], [{ port: 80 }], 'spec.ports[0]'),
    spec(claim, 'accessModes', ['RWO'], ['ReadWriteOncePod'], 'spec.accessModes[0]'),
    inWidget('source', {}, { git: 'a' }),
    inWidget('source', { git: 'a', oci: 'a' }, { oci: 'a' }),
    inWidget('route', { to: 'a', via: 'a' }, {}),
    inWidget('contact', {}, { to: 'a', via: 'a' }),
    inWidget('login', { to: 'a', via: 'a' }, { to: 'a' }),
    inWidget('zone', 'a', 'ab'),
    inWidget('zone', 'none', 'some'),
    inWidget('address', '100.100.100.100', '10.0.0.1'),
    inWidget('address', '1.0.0.300', '::1'),
    inWidget('date', '2027-02-29', '2028-02-29'),
    inWidget('date', '1.2.2027', '0001-01-01'),
    inWidget('date-time', '2027-01-01', '2027-01-01t10:00:00.5z'),
    inWidget('date-time', '2027-01-01T10:00:00', '2027-01-01T10:00:00+01:00'),
    inWidget('date-time', '2027-01-01T24:00:00Z', '2027-01-01T23:59:59Z'),
    inWidget('duration', '30', '0'),
    inWidget('duration', '1y', '2 days'),
    inWidget('duration', '', '1.5h'),
    inWidget('ipv4', '10.0.0', '010.0.0.1'),
    inWidget('ipv4', '::1', '::ffff:10.0.0.1'),
    inWidget('ipv6', '10.0.0.1', 'fd00::1'),
    inWidget('ipv6', 'fe80::1%eth0', '::ffff:10.0.0.1'),
    inWidget('cidr', '10.0.0.0', '10.0.0.1/08'),
    inWidget('cidr', '10.0.0.0/33', 'fd00::/128'),
    inWidget('cidr', 'fd00:::/64', '00fd00::/64'),
    inWidget('mac', 'aa:bb:cc', 'aabb.ccdd.eeff'),
    inWidget('uuid', '123a4567', '123E4567e89b12d3a456426614174000'),
    inWidget('uri', 'example.com/a', '/a'),
    inWidget('uri', '', 'mailto:a@example.com'),
    inWidget('hostname', 'https://example.com', 'bücher.example'),
    inWidget('email', 'example.com', 'A <a@example.com>'),
    inWidget('step', 7, -10),
    inWidget('quarter', 0.3, 0.75),
    inWidget('share', true, '10%'),
    spec(cronJob, 'concurrencyPolicy', 'Deny', 'Forbid'),
    spec(cronJob, 'schedule', undefined, '@daily', 'spec'),
    spec(scaler, 'maxReplicas', undefined, 3, 'spec'),
    spec(ingress, 'pathType', undefined, 'Exact', 'spec.rules[0].http.paths[0]'),
    spec(ingress, 'pathType', 'prefix', 'ImplementationSpecific', 'spec.rules[0].http.paths[0].pathType'),
    spec(role, 'verbs', undefined, ['get'], 'rules[0]'),
    spec(storageClass, 'provisioner', undefined, 'example.com/disk', ''),
    twins('roleRef.kind', (kind) => binding({ kind, name: 'view' }), 'Clusterrole', 'ClusterRole'),
    twins(
      'roleRef.apiGroup',
      (apiGroup) => binding({ apiGroup, kind: 'Role', name: 'a' }),
      'rbac.authorization.k8s.io/v1',
      '',
    ),
    twins('subjects[0].kind', (kind) => clusterBinding({ kind }), 'Serviceaccount', 'User'),
    twins('subjects[0]', (kind) => clusterBinding({ kind }), undefined, 'Group'),
    spec(networkPolicy, 'policyTypes', ['ingress'], ['Ingress', 'Egress'], 'spec.policyTypes[0]'),
    twins(
      'spec.ingress[0].ports[0].protocol',
      (protocol) => networkPolicy({ ingress: [{ ports: [{ protocol }] }] }),
      'tcp',
      'UDP',
    ),
    twins(
      'spec.podSelector.matchExpressions[0].operator',
      (operator) => networkPolicy({ podSelector: { matchExpressions: [{ key: 'a', operator }] } }),
      'exists',
      'DoesNotExist',
    ),
    spec(budget, 'minAvailable', '1', '50%'),
    spec(budget, 'maxUnavailable', -1, 0),
    ...['maxSurge', 'maxUnavailable'].map((key) =>
      twins(
        `spec.strategy.rollingUpdate.${key}`,
        (value) => deployment({ strategy: { rollingUpdate: { [key]: value } } }),
        '1',
        1,
      ),
    ),
    twins('spec.updateStrategy.type', (type) => daemonSet({ updateStrategy: { type } }), 'Recreate', 'OnDelete'),
    spec(withSpec('apps/v1', 'StatefulSet', workload), 'podManagementPolicy', 'parallel', 'Parallel'),
    twins(
      'spec.externalTrafficPolicy',
      (externalTrafficPolicy) => service({ type: 'LoadBalancer', externalTrafficPolicy }),
      'local',
      'Local',
    ),
    spec(service, 'sessionAffinity', 'ClientIp', 'ClientIP'),
    spec(claim, 'volumeMode', 'filesystem', 'Block'),
    spec((set) => volume(set, NO_NAMESPACE), 'persistentVolumeReclaimPolicy', 'Keep', 'Retain'),
    twins('reclaimPolicy', (reclaimPolicy) => storageClass({ provisioner: 'a', reclaimPolicy }), 'Recycle', 'Retain'),
    twins(
      'volumeBindingMode',
      (volumeBindingMode) => storageClass({ provisioner: 'a', volumeBindingMode }),
      'Wait',
      'WaitForFirstConsumer',
    ),
    inPod(
      'securityContext',
      { fsGroupChangePolicy: 'OnMismatch' },
      { fsGroupChangePolicy: 'OnRootMismatch' },
      '.fsGroupChangePolicy',
    ),
    inPod(
      'securityContext',
      { seccompProfile: { type: 'runtime/default' } },
      { seccompProfile: { type: 'RuntimeDefault' } },
      '.seccompProfile.type',
    ),
    inProbe('httpGet', { port: 80 }, 'scheme', 'https', 'HTTPS'),
    inProbe('httpGet', { path: '/' }, 'port', undefined, 'http'),
    inProbe('tcpSocket', {}, 'port', undefined, 80),
    inVolume('hostPath', { path: '/a' }, 'type', 'Dir', ''),
    inVolume('hostPath', { type: 'File' }, 'path', undefined, '/a'),
    inVolume('nfs', { path: '/a' }, 'server', undefined, 'nas'),
    inVolume('persistentVolumeClaim', {}, 'claimName', undefined, 'a'),
    inSpread('whenUnsatisfiable', 'Ignore', 'DoNotSchedule'),
    inSpread('topologyKey', undefined, 'a'),
    inKeyOf('secretKeyRef'),
    inKeyOf('configMapKeyRef'),
    twins('data.key', (key) => secret({ data: { key } }), 'hunter2', 'aHVu\ndGVyMg=='),
    twins('data.key', (key) => configMap({ key }), { nested: 'a' }, null),
  ],
  'value-not-string': [
    twins('data.key', (key) => configMap({ key }), 8080, '8080'),
    twins('data.key', (key) => configMap({ key }), true, 'true'),
    twins('stringData.key', (key) => secret({ stringData: { key } }), 1234, '1234'),
    inContainer('env', [{ name: 'A', value: 1 }], [{ name: 'A', value: '1' }], '[0].value'),
    inContainer('args', ['--port', 80], ['--port', '80'], '[1]'),
    spec(gitRepository, 'ref', { tag: 1.5 }, { tag: '1.5' }, 'spec.ref.tag'),
    twins('spec.template.metadata.labels.v', (v) => deployment({ template: podOf({}, {}, { v }) }), 2, '2'),
    silent(inMetadata('labels', '.v', { v: 2 }, { v: '2' })),
  ],
  'field-not-in-schema': [
    { field: 'spec.colour', wrong: widget({ colour: 'red' }), right: widget({ open: { colour: 'red' } }) },
    { field: 'spec.owner.nam', wrong: widget({ owner: { nam: 'a' } }), right: widget({ owner: { name: 'a' } }) },
    { field: 'spec.branch', wrong: gitRepository({ branch: 'a' }), right: gitRepository({ ref: { branch: 'a' } }) },
    { field: 'data', wrong: { ...widget(), data: {} }, right: { ...widget(), status: { any: 1 } } },
    { field: 'metadata.label', wrong: widget({}, { label: { a: 'a' } }), right: widget({}, { labels: { a: 'a' } }) },
    { field: 'rules[0].resourceName', wrong: role({ resourceName: ['a'] }), right: role({ resourceNames: ['a'] }) },
    inWidget(
      'template',
      { apiVersion: 'v1', kind: 'Pod', spec: { other: 'a' } },
      { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec: { known: 'a' } },
      '.spec.other',
    ),
    { field: 'spec.selecter', wrong: deployment({ selector: undefined, selecter: {} }), right: deployment() },
    silent({ field: 'spec.replica', wrong: deployment({ replica: 2 }), right: deployment({ replicas: 2 }) }),
    silent(inWidget('blank', { other: 'a' }, {}, '.other')),
    silent(inWidget('open', { inner: { other: 'a' } }, { inner: { known: 'a' } }, '.inner.other')),
  ],
  'crd-rule-failed': [
    spec(release, 'chartRef', undefined, { kind: 'HelmChart', name: 'a' }, 'spec'),
    spec(gitRepository, 'serviceAccountName', 'a', undefined, 'spec'),
    inWidget('range', { max: 4 }, { min: null, max: 5 }, '.max'),
    inWidget('ratio', 3, 2),
    inWidget('spelled', { namespace: 'a' }, { namespace: 'a', 'a-b': 'b' }),
    {
      field: 'spec.wait',
      wrong: widget({ wait: { upTo: '90m' } }),
      right: widget({ wait: { upTo: '5m' }, fixed: 1, memory: '1Gi' }),
    },
  ],
  'built-in-rule-failed': [
    ...['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet'].map((kind) =>
      spec(
        withSpec('apps/v1', kind, workload),
        'selector',
        { matchLabels: { app: 'b' } },
        { matchExpressions: [{ key: 'app', operator: 'Exists' }] },
        'spec.selector.matchLabels.app',
      ),
    ),
    spec(deployment, 'selector', { matchLabels: { tier: 'a' } }, workload.selector, 'spec.selector.matchLabels.tier'),
    spec(deployment, 'strategy', { type: 'Recreate', rollingUpdate: {} }, { type: 'Recreate', rollingUpdate: null }),
    inPod('restartPolicy', 'Never', ''),
    spec(job, 'restartPolicy', undefined, 'Never', 'spec.template.spec'),
    spec(job, 'restartPolicy', 'Always', 'OnFailure', 'spec.template.spec.restartPolicy'),
    spec(cronJob, 'schedule', '0 0 3 * * *', ' 0  3 * * * '),
    spec(cronJob, 'schedule', '0 24 * * *', '*/90 0-23/24 ? JAN,12 SUN'),
    spec(cronJob, 'schedule', '0 0 * * 1-7', '@every 1000h'),
    spec(cronJob, 'schedule', '15 /6 * * *', '15 */6 * * *'),
    spec(cronJob, 'schedule', '*/0 * * * *', '5/+10 * * * *'),
    spec(cronJob, 'schedule', '*/2/2 * * * *', '1,,2, * * * *'),
    spec(cronJob, 'schedule', '0 22-2 * * *', '0 22-23,0-2 * * *'),
    spec(cronJob, 'schedule', '0 1-2-3 * * *', '0 *-5 * * *'),
    spec(cronJob, 'schedule', 'H * * * *', '0 0 * feb-Dec/2 mon-FRI'),
    spec(cronJob, 'schedule', '0 0 L * *', '0 0 ?/2 * *'),
    spec(cronJob, 'schedule', '0 0 * * sat-sun', '0 0 * * sun-sat'),
    spec(cronJob, 'schedule', '0 0 * * monday', '0 0 * * 1'),
    spec(cronJob, 'schedule', '@reboot', '@midnight'),
    spec(cronJob, 'schedule', '@every 1d', '@every 1h30m'),
    twins('spec.schedule', (schedule) => cronJob({ schedule, timeZone: 'Etc/UTC' }), 'TZ=UTC 0 0 * * *', '0 0 * * *'),
    withMode('configMap.defaultMode', (defaultMode) => ({ configMap: { name: 'a', defaultMode } }), 644, 420),
    withMode(
      'secret.items[0].mode',
      (mode) => ({ secret: { secretName: 'a', items: [{ key: 'a', path: 'a', mode }] } }),
      512,
      511,
    ),
    withMode(
      'projected.sources[0].configMap.items[0].mode',
      (mode) => ({ projected: { sources: [{ configMap: { name: 'a', items: [{ key: 'a', path: 'a', mode }] } }] } }),
      -1,
      0,
    ),
    spec(cronJob, 'schedule', '0 0 0 * *', '00 0 01,31 * 6'),
    spec(
      cronJob,
      'jobTemplate',
      { spec: { template: podOf() } },
      cronJob().spec.jobTemplate,
      'spec.jobTemplate.spec.template.spec',
    ),
    twins(`${CONTAINER}.volumeMounts[0].name`, (name) => deployment({ template: mounting(name) }), 'data', 'cache'),
    twins(`${CONTAINER}.volumeMounts[0].name`, claiming, 'date', 'data'),
    inContainer('name', 'my_app', '1-app'),
    inPod('volumes', [{ name: 'config.yaml' }], [{ name: 'config-yaml' }], '[0].name'),
    inPod('initContainers', [{ name: 'app', image: 'a' }], [{ name: 'init', image: 'a' }], '[0].name'),
    inContainer(
      'env',
      [{ name: 'A', value: 'a', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
      [{ name: 'A', value: '', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
      '[0]',
    ),
    ...['metrics-endpoint', '8080', 'a--b', 'Http'].map((name) =>
      inContainer('ports', [{ name, containerPort: 80 }], [{ name: 'metrics-port-15', containerPort: 80 }], '[0].name'),
    ),
    inContainer(
      'ports',
      [80, 81].map((containerPort) => ({ name: 'http', containerPort })),
      [80, 81].map((containerPort) => ({ name: '', containerPort })),
      '[1].name',
    ),
    ...[
      ['memory', '1Gi', '1000M', '1024Mi'],
      ['cpu', 1, '999m', '1000m'],
      ['cpu', '0.3', 0.2, '300m'],
    ].map(([resource, request, ...limits]) =>
      inContainer(
        'resources',
        ...limits.map((limit) => ({ requests: { [resource]: request }, limits: { [resource]: limit } })),
        `.requests.${resource}`,
      ),
    ),
    inContainer('livenessProbe', { periodSeconds: 5 }, null),
    inContainer(
      'readinessProbe',
      { httpGet: { port: 80 }, tcpSocket: { port: 80 } },
      { httpGet: null, tcpSocket: { port: 80 } },
    ),
    { field: 'spec', wrong: service({ ports: [] }), right: service({ ports: [], clusterIP: 'None' }) },
    {
      field: 'spec.type',
      wrong: service({ type: 'NodePort', clusterIP: 'None' }),
      right: service({ type: 'ExternalName', externalName: 'example.com', ports: null }),
    },
    spec(service, 'ports', [{ port: 80, name: 'a' }, { port: 81 }], [{ port: 80 }], 'spec.ports[1]'),
    spec(
      service,
      'ports',
      [80, 81].map((port) => ({ port, name: 'a' })),
      [80, 81].map((port) => ({ port, name: `a-name-of-over-fifteen-${port}` })),
      'spec.ports[1].name',
    ),
    spec(service, 'ports', [{ port: 80, name: 'HTTP' }], [{ port: 80, name: '80' }], 'spec.ports[0].name'),
    spec(
      service,
      'ports',
      [{ port: 80, targetPort: '80' }],
      [{ port: 80, targetPort: '' }],
      'spec.ports[0].targetPort',
    ),
    spec(service, 'ports', [{ port: 80, nodePort: 30080 }], [{ port: 80, nodePort: 0 }], 'spec.ports[0].nodePort'),
    twins('spec.rules[0].host', host, 'https://example.com', '*.example.com'),
    twins('spec.rules[0].host', host, 'shop..example.com', ''),
    twins('spec.rules[0].http.paths[0].path', (path) => ingress({ path, pathType: 'Prefix' }), 'api', '/api'),
    twins(
      'spec.rules[0].http.paths[0]',
      (pathType) => ingress({ path: null, pathType }),
      'Exact',
      'ImplementationSpecific',
    ),
    twins(
      'spec.rules[0].http.paths[0].backend.service',
      (port) => ingress({ pathType: 'Prefix', backend: { service: { name: 'a', port } } }),
      { name: 'http', number: 80 },
      { name: 'http', number: 0 },
    ),
    twins('spec.maxUnavailable', (minAvailable) => budget({ minAvailable, maxUnavailable: 1 }), 0, null),
    spec(scaler, 'minReplicas', 3, 2),
    spec(claim, 'accessModes', undefined, ['ReadWriteOnce'], 'spec'),
    spec(claim, 'resources', { limits: { storage: '1Gi' } }, { requests: { storage: '1Gi' } }, 'spec'),
    twins(
      'type',
      (key) => secret({ type: 'kubernetes.io/tls', data: { 'tls.crt': '' }, stringData: { [key]: '' } }),
      'key',
      'tls.key',
    ),
    twins(
      'type',
      (key) => secret({ type: 'kubernetes.io/dockerconfigjson', stringData: { [key]: '{}' } }),
      'config.json',
      '.dockerconfigjson',
    ),
    twins(
      'type',
      (key) => secret({ type: 'kubernetes.io/ssh-auth', stringData: { [key]: 'a' } }),
      'identity',
      'ssh-privatekey',
    ),
    inProbe('httpGet', {}, 'port', '8080', 8080),
    inProbe('tcpSocket', {}, 'port', '8080', 'http'),
    twins(
      'roleRef.kind',
      (kind) => ({ ...clusterBinding({ kind: 'User' }), roleRef: { kind, name: 'a' } }),
      'Role',
      'ClusterRole',
    ),
    spec(role, 'apiGroups', undefined, [''], 'rules[0]'),
    {
      field: 'rules[0]',
      wrong: role({ resources: [] }),
      right: of('rbac.authorization.k8s.io/v1', 'ClusterRole')(
        { rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }] },
        NO_NAMESPACE,
      ),
    },
    twins('subjects[0]', (namespace) => clusterBinding({ namespace }), undefined, 'default'),
  ],
  'metadata-invalid': [
    named(configMap, 'My_Config', 'my.config'),
    named(widget, 'a:b', 'a.b'),
    named(service, 'a.b', 'a-b'),
    named(cronJob, 'a'.repeat(53), 'a'.repeat(52)),
    named(role, 'a%b', 'System:A_b'),
    inMetadata('labels', '.a', { a: 'two words' }, { a: '' }),
    inMetadata('labels', '.a', { a: '1.0.0+b' }, { a: null }),
    inMetadata('labels', '.a', { a: 'a'.repeat(64) }, { a: 'a'.repeat(63) }),
    inMetadata('labels', '["Example.com/a"]', { 'Example.com/a': 'a' }, { 'example.com/A': 'a' }),
    inMetadata('annotations', '["a/b/c"]', { 'a/b/c': 'a' }, { 'Example.com/b': 'any text' }),
    twins('spec.template.metadata.labels.v', (v) => deployment({ template: podOf({}, {}, { v }) }), 'a/b', 'a_b'),
    spec(service, 'selector', { app: '-a' }, { app: 'a' }, 'spec.selector.app'),
    twins('data["a/b"]', (key) => configMap({ [key]: 'a' }), 'a/b', '.a_B'),
  ],
};

// Through JSON, which drops what is undefined.
const withName = (object, name) => JSON.parse(JSON.stringify({ ...object, metadata: { name, ...object.metadata } }));

/** Each has an `id`, its `rule`, the `field` of the finding, a `wrong` and a `right` object, and perhaps `isSilent`. */
export const REFUSALS = Object.entries(BY_RULE).flatMap(([rule, cases]) =>
  cases.map((entry, position) => {
    const id = `${rule}-${position}`;
    return { ...entry, id, rule, wrong: withName(entry.wrong, `${id}-wrong`), right: withName(entry.right, id) };
  }),
);
