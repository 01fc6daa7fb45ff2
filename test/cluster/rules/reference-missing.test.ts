import { describe, expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { verdictOn, withRelease } from '../../support/charts.js';
import {
  autoscaler,
  custom,
  externalSecret,
  gateway,
  ingress,
  mounting,
  namespace,
  pod,
  reading,
  route,
  secret,
  service,
} from '../../support/references.js';
import { checkRepository } from '../../support/repository.js';
import { apps, configMap, findingsIn, kustomization, object, release, source } from '../../support/small-fleet.js';

const BACKEND = { name: 'web', port: { number: 80 } };
const TOKEN = reading({ name: 'db-app', key: 'token' });
const annotated = (annotations) => [service('web'), ingress(BACKEND, { annotations })];
const issuer = custom('cert-manager.io', 'ClusterIssuer', 'public-dns', {});
const store = custom('external-secrets.io', 'ClusterSecretStore', 'vault', {});
const middleware = custom('traefik.io', 'Middleware', 'auth', {});
const ROUTER = 'traefik.ingress.kubernetes.io/router.middlewares';
const binding = (subject) =>
  object(
    'rbac.authorization.k8s.io/v1',
    'ClusterRoleBinding',
    'web',
    { roleRef: { kind: 'ClusterRole', name: 'view' }, subjects: [subject] },
    { namespace: undefined },
  );
const claiming = (claimName) => mounting({ persistentVolumeClaim: { claimName } });

test.each([
  ['a ConfigMap', [mounting({ configMap: { name: 'setings' } }), configMap('settings')], /did you mean "settings"/],
  ['a claim', [claiming('data')], /PersistentVolumeClaim "data" in namespace "default", so the pod does not start/],
  ['a ServiceAccount', [pod({ serviceAccountName: 'web' })], /ServiceAccount "web"/],
  ['a Secret, where Git has others', [TOKEN, secret('other')], /Secret "db-app"/],
  [
    'a Secret beside a custom resource that shares a name with the pod',
    [reading({ name: 'web-keys', key: 'a' }), secret('other'), custom('example.com', 'Snapshot', 'web', {})],
    /Secret "web-keys"/,
  ],
  [
    'a store beside an unrendered chart of its name',
    [
      store,
      source('vault'),
      release('vault'),
      externalSecret('a', { secretStoreRef: { kind: 'ClusterSecretStore', name: 'vault-prod' } }),
    ],
    /there is "vault"/,
  ],
  ['an ExternalSecret for its target', [TOKEN, externalSecret('db-app', { target: { name: 'db' } })], /makes "db"/],
  ["an Ingress's Service", [ingress(BACKEND), service('web-app')], /there is "web-app"/],
  ["a route's Service", [route({ rules: [{ backendRefs: [{ name: 'web', port: 80 }] }] })], /Service "web"/],
  [
    'a Gateway elsewhere',
    [route({ parentRefs: [{ name: 'edge' }] }), namespace('net'), gateway({}, { namespace: 'net' })],
    /write namespace: net/,
  ],
  [
    "a policy's target",
    [custom('gateway.envoyproxy.io', 'SecurityPolicy', 'a', { targetRefs: [{ kind: 'HTTPRoute', name: 'shop' }] })],
    /HTTPRoute "shop"/,
  ],
  ["an autoscaler's target", [pod(), autoscaler('wbe')], /did you mean "web"/],
  [
    "a binding's account",
    [
      object('v1', 'ServiceAccount', 'web'),
      namespace('shop'),
      binding({ kind: 'ServiceAccount', name: 'web', namespace: 'shop' }),
    ],
    /write namespace: default/,
  ],
  [
    'a class with a near name',
    [
      custom('networking.k8s.io', 'IngressClass', 'internal', {}, { namespace: undefined }),
      service('web'),
      ingress(BACKEND, {}, { ingressClassName: 'intenral' }),
    ],
    /did you mean "internal"/,
  ],
  ['an issuer', [issuer, ...annotated({ 'cert-manager.io/cluster-issuer': 'public-main' })], /there is "public-dns"/],
  [
    "a store's kind",
    [store, externalSecret('a', { secretStoreRef: { name: 'vault' } })],
    /belongs to a ClusterSecretStore/,
  ],
  [
    'a middleware',
    [middleware, ...annotated({ [ROUTER]: 'auth@kubernetescrd' })],
    /there is "default-auth@kubernetescrd"/,
  ],
  [
    'an address in a text',
    [
      service('web'),
      configMap('proxy', { text: 'to: http://web.default.svc\nor: http://wbe.default.svc.cluster.local:80' }),
    ],
    /Service "wbe" in namespace "default", so this address does not resolve; did you mean "web"/,
  ],
  [
    'an address in the wrong namespace',
    [service('web'), configMap('proxy', { to: 'web.shop.svc:80' })],
    /write web.default.svc$/,
  ],
  [
    "a VirtualService's host",
    [
      custom('networking.istio.io', 'VirtualService', 'a', {
        http: [{ route: [{ destination: { host: 'shop' } }, { destination: { host: 'example.com' } }] }],
      }),
    ],
    /Service "shop"/,
  ],
  [
    'what a Receiver triggers',
    [
      custom('notification.toolkit.fluxcd.io', 'Receiver', 'a', {
        type: 'github',
        secretRef: { name: 'a' },
        resources: ['*', 'cluster'].map((name) => ({ kind: 'Kustomization', name })),
      }),
    ],
    /Kustomization "cluster"/,
  ],
  [
    'a class with a look-alike',
    [
      service('web'),
      ingress(BACKEND, {}, { ingressClassName: 'intrenal' }),
      custom('networking.k8s.io', 'IngressClass', 'internal', { controller: 'example.com/a' }),
    ],
    /did you mean "internal"/,
  ],
  [
    "a recovery's source",
    [
      custom('postgresql.cnpg.io', 'Cluster', 'db', {
        bootstrap: { recovery: { source: 'old-backup' } },
        externalClusters: [{ name: 'old' }],
      }),
    ],
    /externalClusters entry "old-backup".*there is "old"/,
  ],
  [
    'a class that is unlike those of the controllers in Git',
    [
      service('web'),
      ingress(BACKEND, {}, { ingressClassName: 'lan' }),
      source('ingress-nginx'),
      release('ingress-nginx'),
    ],
    /IngressClass "lan"/,
  ],
  [
    "an issuer's token",
    [
      secret('other'),
      custom('cert-manager.io', 'ClusterIssuer', 'dns', {
        acme: { solvers: [{ dns01: { cloudflare: { apiTokenSecretRef: { name: 'token' } } } }] },
      }),
    ],
    /Secret "token", so no certificate/,
  ],
  [
    "any custom resource's Secret with a look-alike",
    [secret('password'), custom('example.com', 'Cache', 'a', { auth: { passwordSecretRef: { name: 'pasword' } } })],
    /the Cache cannot read it; did you mean "password"/,
  ],
  [
    'a name that an unrendered chart could make, beside one that nothing uses',
    [reading({ name: 'db-login', key: 'token' }), secret('db-admin-login'), source('db'), release('db')],
    /"db-admin-login", which nothing uses/,
  ],
  [
    'a Service that only shares a word with a chart of a fixed name',
    [
      ingress({ ...BACKEND, name: 'nginx-outer' }),
      source('proxy'),
      release('proxy', { values: { fullnameOverride: 'outer-nginx' } }),
    ],
    /Service "nginx-outer"/,
  ],
  [
    'a short address with a look-alike',
    [service('basket'), configMap('proxy', { to: 'http://baskte:80/a' })],
    /did you mean "basket"/,
  ],
  [
    'what Reloader watches',
    [secret('login'), pod({}, {}, { annotations: { 'secret.reloader.stakater.com/reload': 'logni' } })],
    /restart no pod; did you mean "login"/,
  ],
  [
    "a monitor's Secret, beside one that nothing uses",
    [
      secret('pager-login'),
      custom('monitoring.coreos.com', 'AlertmanagerConfig', 'a', {
        receivers: [{ token: { name: 'main-pager', key: 'token' } }],
      }),
    ],
    /"pager-login", which nothing uses/,
  ],
  [
    "a claim whose name another chart's values only mention",
    [claiming('data'), source('mail'), release('mail', { values: { notify: { target: 'data' } } })],
    /PersistentVolumeClaim "data"/,
  ],
  ["a database's Secret", [TOKEN, custom('postgresql.cnpg.io', 'Cluster', 'db-1', {})], /Secret "db-app"/],
])('warns of %s', async (_, objects, message) => {
  const findings = await findingsIn(apps(...objects));
  expect(findings).toEqual([expect.stringMatching(/^warn reference-missing apps\/all.yaml/)]);
  expect(findings[0]).toMatch(message);
});

const copied = {
  namespace: 'flux-system',
  annotations: { 'reflector.v1.k8s.emberstack.com/reflection-allowed': 'true' },
};
const issued = { annotations: { 'cert-manager.io/cluster-issuer': 'any' } };

test.each([
  ['an ExternalSecret', [externalSecret('a', { target: { name: 'db-app' } })]],
  ['a SealedSecret', [custom('bitnami.com', 'SealedSecret', 'db-app', {})]],
  ['a Certificate', [custom('cert-manager.io', 'Certificate', 'a', { secretName: 'db-app', keystores: {} })]],
  ["an Ingress's annotation", [service('web'), ingress(BACKEND, issued, { tls: [{ secretName: 'db-app' }] })]],
  ['CloudNativePG', [custom('postgresql.cnpg.io', 'Cluster', 'db', {})]],
  ['a replicator', [secret('db-app', undefined, copied)]],
  ['an unknown operator', [custom('example.com', 'Database', 'db', {})]],
  ['a chart that is not rendered', [source('db'), release('db')]],
])('passes a Secret from %s', async (_, makers) => {
  expect(await findingsIn(apps(TOKEN, secret('other'), ...makers))).toEqual([]);
});

const { spec: ofSet } = pod();
const claims = [
  { metadata: { name: 'data' }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
];

test.each([
  ['an optional entry', [mounting({ configMap: { name: 'a', optional: true } })]],
  ['a volume that nothing mounts', [pod({ volumes: [{ name: 'a', configMap: { name: 'a' } }] })]],
  ['a claim that a StatefulSet has left', [claiming('data-old-0')]],
  [
    "the Service of an unrendered chart's operator",
    [ingress({ ...BACKEND, name: 'alertmanager-operated' }), source('stack'), release('stack')],
  ],
  [
    'a class that a distribution brings',
    [
      service('web'),
      ingress(BACKEND, {}, { ingressClassName: 'traefik' }),
      source('ingress-nginx'),
      release('ingress-nginx'),
    ],
  ],
  [
    'a Secret that an operator may generate',
    [secret('other'), custom('example.com', 'Cache', 'a', { passwordSecretRef: { name: 'password' } })],
  ],
  [
    'a short address outside the cluster',
    [service('web'), configMap('proxy', { a: 'http://nas:9000', b: 'http://web.lan:81' })],
  ],
  ['a binding for a user', [binding({ kind: 'User', name: 'ada' })]],
  ['what every namespace has', [pod({ serviceAccountName: 'default' })]],
  ['a Secret, where Git has none', [TOKEN]],
  ['an issuer, where Git has none', annotated(issued.annotations)],
  [
    'middlewares that are there, or of a file',
    [middleware, ...annotated({ [ROUTER]: 'default-auth@kubernetescrd, a@file' })],
  ],
  [
    "a StatefulSet's claim",
    [
      claiming('data-db-10'),
      object('apps/v1', 'StatefulSet', 'db', { spec: { ...ofSet, serviceName: 'db', volumeClaimTemplates: claims } }),
    ],
  ],
])('passes %s', async (_, objects) => {
  expect(await findingsIn(apps(...objects))).toEqual([]);
});

test('an unrelated chart or Kustomization that is unchecked does not silence it', async () => {
  const sourceRef = { kind: 'OCIRepository', name: 'dns' };
  const beside = (spec) => ({
    ...apps(claiming('data'), source('mail'), release('mail')),
    'clusters/prod/dns.yaml': [
      source('dns', { namespace: 'flux-system' }),
      kustomization('dns', { sourceRef, ...spec }),
    ],
  });
  expect(await findingsIn(beside({}))).toEqual([expect.stringMatching(/^warn reference-missing/)]);
  expect(await findingsIn(beside({ targetNamespace: 'default' }))).toEqual([]);
});

test('a Kustomization that fails silences it, unless that is for another namespace', async () => {
  const rulesBeside = async (spec) => {
    const files = {
      ...apps(claiming('data')),
      'clusters/prod/disks.yaml': [namespace('shop'), kustomization('disks', spec)],
    };
    return (await findingsIn(files)).map((finding) => finding.split(' ')[1]);
  };
  expect(await rulesBeside({})).toEqual(['kustomization-path']);
  expect(await rulesBeside({ targetNamespace: 'shop' })).toEqual(['reference-missing', 'kustomization-path']);
});

test("points at the value behind a chart's reference, unless the chart's pods may make the object", async () => {
  const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create'] }];
  const rights = [
    object('rbac.authorization.k8s.io/v1', 'Role', 'a', { rules }),
    object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'a', { roleRef: { kind: 'Role', name: 'a' } }),
  ];
  const verdict = (...others) => {
    const objects = [mounting({ configMap: { name: '{{ .Values.from }}' } }), ...others];
    const templates = { 'all.yaml': objects.map((one) => JSON.stringify(one)).join('\n---\n') };
    return verdictOn(withRelease({ values: { from: 'settings' } }, { templates, values: { from: '' } }));
  };
  expect(await verdict()).toEqual([expect.stringMatching(/^warn reference-missing: .* @ from: settings$/)]);
  expect(await verdict(...rights)).toEqual([]);
});

test.each(['basket', '{{ .Release.Name }}'])('points at the claim %s among equal values', async (existingClaim) => {
  const template = JSON.stringify(claiming('{{ tpl .Values.existingClaim . }}'));
  const values = { controller: 'basket', existingClaim, user: 'basket' };
  const [finding] = await verdictOn(withRelease({ values }, { templates: { 'a.yaml': template }, values }));
  expect(finding).toMatch(/^warn reference-missing: .* @ existingClaim: /);
});

test('a change that removes the last Secret is told who still names it', async () => {
  const user = { ...apps(TOKEN), 'clusters/prod/keys.yaml': kustomization('keys') };
  const before = { ...user, 'keys/all.yaml': [configMap('a'), secret('db-app')] };
  expect(await verdictOnChange(before, { 'keys/all.yaml': configMap('a') })).toEqual([
    expect.stringMatching(/^warn reference-missing: .* @ name: db-app$/),
  ]);
});

test("passes an address in a comment, of another domain, after a template, or of a release's own Service", async () => {
  const text = '# old.default.svc\nold.default.svc.clusterset.local {{ .app }}-db.default.svc *.default.svc';
  const own = release('basket', { values: { url: 'http://basket-api.default.svc' } });
  expect(await findingsIn(apps(configMap('proxy', { text }), source('basket'), own))).toEqual([]);
});

describe('the values of a chart that is not at hand', () => {
  const envFrom = (name) => [{ secretRef: { name } }];
  const appTemplate = (name, rest) => ({
    controllers: { main: { containers: { app: { envFrom: envFrom(name) } } } },
    ...rest,
  });
  const findingsFor = (values, ...others) =>
    findingsIn(apps(source('shop'), release('shop', { values }), secret('other'), ...others));

  test.each([
    [{ persistence: { existingClaim: 'shop-data' } }, /PersistentVolumeClaim "shop-data"/],
    [{ admin: { existingSecret: 'shop-admin' } }, /Secret "shop-admin"/],
    [{ githubSecret: 'othre' }, /did you mean "other"/],
    [{ envFrom: envFrom('mail') }, /Secret "mail"/],
    [{ persistence: { files: { type: 'configMap', name: 'files' } } }, /ConfigMap "files"/],
    [appTemplate('{{ .Release.Name }}-secret'), /Secret "shop-secret"/],
  ])('warns of %j', async (values, message) => {
    const findings = await findingsFor(values);
    expect(findings).toEqual([expect.stringMatching(/^warn reference-missing/)]);
    expect(findings[0]).toMatch(message);
  });

  test.each([
    ['a part that is off', { backup: { enabled: false, existingClaim: 'old' } }],
    ["what may be the chart's own", { envFrom: envFrom('shop-keys') }],
    ['what app-template is told to make', appTemplate('shop-keys', { secrets: { keys: {} } })],
    ["another chart on app-template's library", appTemplate('shop-keys', { database: {} })],
    ['a flag or a template', { existingSecret: 'true', existingClaim: '{{ .Values.name }}' }],
    ['a manifest for elsewhere', { extra: [{ metadata: { namespace: 'far' }, spec: { envFrom: envFrom('mail') } }] }],
  ])('passes %s', async (_, values) => {
    expect(await findingsFor(values)).toEqual([]);
  });

  test('do not count once the chart is rendered', async () => {
    const values = { existingClaim: 'old' };
    const templates = { 'a.yaml': JSON.stringify(configMap('a', { note: '{{ .Values.existingClaim }}' })) };
    expect(await verdictOn(withRelease({ values }, { templates, values }))).toEqual([]);
  });
});

test('a Secret that leaves Git is missed beside an unrendered chart, unless the change edits that too', async () => {
  const files = (values, ...others) => apps(TOKEN, source('db'), release('db', { values }), ...others);
  const before = files({}, secret('db-app'));
  expect(await verdictOnChange(before, files({}))).toEqual([expect.stringMatching(/^warn reference-missing/)]);
  expect(await verdictOnChange(before, files({ createLogin: true }))).toEqual([expect.stringMatching(/^unchecked db/)]);
});

test('points into the file that a ConfigMap is generated from', async () => {
  const files = {
    ...apps(service('web')),
    'apps/kustomization.yaml': {
      namespace: 'default',
      resources: ['all.yaml'],
      configMapGenerator: [{ name: 'proxy', files: ['proxy.conf=files/main.conf'] }],
    },
    'apps/files/main.conf': 'listen 80;\nproxy_pass http://wbe.default.svc;\n',
  };
  expect((await checkRepository(files)).findings).toMatchObject([
    { file: 'apps/files/main.conf', line: 2, column: 19 },
  ]);
});
