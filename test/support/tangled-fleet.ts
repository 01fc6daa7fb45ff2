import { chart, CHECKOUT, configMapOf, DEFAULTS, DEPLOYMENT, fromChart, releaseOf } from './charts.js';
import { autoscaler, budget, claim, gateway, grant, mounting, reading, route, secret, service } from './references.js';
import { applying } from './repository.js';
import { OPERATOR } from './resource-sets.js';
import { configMap, deployment, object } from './small-fleet.js';

// A repository in which a change can reach other parts in every way, and edits to it. Each edit is a switch.

const inShop = { namespace: 'shop' };
const inFlux = { namespace: 'flux-system' };
const namespace = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
const release = (name, path, spec = {}, ofChart = {}) =>
  releaseOf({ ...fromChart({ chart: `./charts/${path}`, ...ofChart }), ...spec }, name, inShop);
const gitRepository = (name, spec) =>
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', name, { spec: { interval: '1m', url: URL, ...spec } }, inFlux);

const ofOperator = (kind, name, spec) =>
  object(`${OPERATOR}/v1`, kind, name, { spec }, { ...inFlux, labels: { for: 'sets' } });

export const URL = 'https://git.example.com/team/fleet';

function definition(kind, type) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { type: 'object', properties: { spec: { type: 'object', properties: { size: { type } } } } };
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: schema } }];
  const group = `${plural}.example.com`;
  const spec = { group, scope: 'Namespaced', names: { kind, plural }, versions };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec,
  };
}

const custom = (kind, name, size) =>
  object(`${kind.toLowerCase()}s.example.com/v1`, kind, name, { spec: { size } }, inShop);

function reader(key, { replicas, ...labels }) {
  const workload = reading({ name: 'login', key }, { name: 'reader', ...inShop });
  const template = { ...workload.spec.template, metadata: { labels: { role: 'reader', ...labels } } };
  return { ...workload, spec: { replicas, selector: { matchLabels: { role: 'reader' } }, template } };
}

function mountingChart() {
  const { spec } = mounting({ configMap: { name: '{{ .Values.from }}' } });
  const pod = { kind: 'Pod', apiVersion: 'v1', metadata: { name: 'user' }, spec: spec.template.spec };
  return chart({ name: 'user', values: { from: '' }, templates: { 'pod.yaml': JSON.stringify(pod) } }, 'charts/user');
}

/** `is` tells whether an edit is made. */
function filesFor(is) {
  const either = (edit, edited, usual) => (is(edit) ? edited : usual);
  const unless = (edit, ...items) => (is(edit) ? [] : items);
  const when = (edit, ...items) => (is(edit) ? items : []);
  const app = (name, spec) => applying(name, `./apps/${name}`, spec);
  const withSettings = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } };
  const ciphertext = `ENC[AES256_GCM,data:${either('an encrypted value', 'bmV3', 'b2xk')},type:str]`;
  const sealed = object('v1', 'Secret', 'sealed', { stringData: { tag: ciphertext }, sops: { mac: 'ENC[x]' } }, inShop);
  const interval = { op: 'add', path: '/spec/values', value: { replicaCount: either("a parent's patch", 4, 3) } };
  const inherited = {
    op: 'add',
    path: '/spec/patches',
    value: [{ target: { kind: 'HelmRelease' }, patch: JSON.stringify([interval]) }],
  };

  return {
    'README.md': either('a file that nothing reads', 'new', 'old'),
    '.sourceignore': either('an ignore file', 'apps/plain/extra.yaml\n', '*.md\n'),
    'clusters/prod/sync.yaml': [gitRepository('flux-system'), applying('flux-system', './clusters/prod')],
    'clusters/prod/parts.yaml': [
      ...['namespaces', 'settings', 'sources', 'copy', 'crds', 'operator'].map((name) =>
        applying(name, `./infra/${name}`),
      ),
      applying('sealed', './infra/sealed', { decryption: { provider: 'sops' } }),
      applying('tenant', './tenant', {
        patches: [{ target: { kind: 'Kustomization' }, patch: JSON.stringify([inherited]) }],
      }),
      ...unless('a Kustomization goes', app('plain', { suspend: is('a suspension') })),
      ...when('a Kustomization comes', app('fresh', { dependsOn: [{ name: 'web' }] })),
      app('web', { ...withSettings, dependsOn: when('a cycle of Kustomizations', { name: 'shop' }) }),
      app('shop', {
        dependsOn: [{ name: 'web' }],
        path: either('a path that is not there', './apps/shpo', './apps/shop'),
      }),
      ...['blue', 'green', 'stack', 'custom', 'mirror', 'script', 'tracking', 'sets', 'inputs'].map((name) =>
        app(name),
      ),
      ...['keys', 'reader', 'edge', 'routes', 'guard', 'user', 'far', 'grants', 'disk', 'writer'].map((name) =>
        app(name),
      ),
    ],

    'infra/namespaces/all.yaml': [namespace('tools'), ...unless('a namespace goes', namespace('shop'))],
    'infra/settings/variables.yaml': configMap('settings', { TAG: either('a variable', 'v2', 'v1') }, inFlux),
    'infra/settings/kustomization.yaml': {
      resources: ['variables.yaml'],
      generatorOptions: { disableNameSuffixHash: true },
      configMapGenerator: unless('a values source goes', { name: 'common', ...inShop, files: ['values.yaml'] }),
    },
    'infra/settings/values.yaml': { replicaCount: either("a generator's file", is('a bad value') ? 'many' : 5, 2) },
    'infra/sealed/secret.yaml': sealed,
    'infra/copy/source.yaml': gitRepository('copy', {
      ignore: either("a source's ignore rules", 'charts/web/templates/map.yaml', '*.md'),
    }),
    'infra/sources/all.yaml': [
      gitRepository('spare'),
      ...unless(
        'a source goes',
        gitRepository('both', {
          include: [{ repository: { name: 'copy' }, fromPath: 'charts/lib', toPath: 'vendored' }],
        }),
      ),
    ],
    'infra/crds/widgets.yaml': definition('Widget', either('a definition', 'string', 'integer')),
    'infra/operator/release.yaml': release('operator', 'operator'),

    'tenant/apps.yaml': [app('nested')],
    'apps/nested/release.yaml': release('nested', 'web', { dependsOn: when('a cycle of releases', { name: 'shop' }) }),
    'apps/plain/map.yaml': configMap(
      either('an object that another makes too', 'script', 'plain'),
      { a: either('a manifest', 'c', 'b') },
      inShop,
    ),
    'apps/plain/extra.yaml': [configMap('extra', undefined, inShop), ...when('an object moves', release('web', 'web'))],
    'apps/fresh/release.yaml': release('fresh', 'web', {
      releaseName: either('a release name that is taken', 'shop', 'fresh'),
      valuesFrom: [{ kind: 'ConfigMap', name: either('a name that nothing makes', 'commom', 'common') }],
    }),
    'apps/web/all.yaml': [
      configMap(
        'web-settings',
        { tag: '${TAG}', ...(is('a variable that another leaves') && { host: '${HOST:=web}' }) },
        inShop,
      ),
      ...unless(
        'an object moves',
        release('web', 'web', { values: { image: { tag: '${TAG}' }, selector: either('a selector', 'new', 'old') } }),
      ),
    ],
    'apps/shop/release.yaml': release('shop', 'web', {
      dependsOn: [{ name: 'nested' }],
      valuesFrom: [
        { kind: 'ConfigMap', name: 'common' },
        { kind: 'Secret', name: 'sealed', valuesKey: 'tag', targetPath: 'image.tag' },
      ],
    }),
    'apps/script/map.yaml': configMap(
      'script',
      { run: either('a variable that is left', '${TAG}', '${HOST}') },
      inShop,
    ),
    'apps/mirror/releases.yaml': [
      release(
        'copy',
        'web',
        {},
        { sourceRef: { ...CHECKOUT, name: 'copy' }, valuesFiles: ['./apps/mirror/own.values'] },
      ),
      release('vendored', '../vendored', {}, { sourceRef: { ...CHECKOUT, name: 'both' } }),
    ],
    'apps/mirror/own.values': { ...DEFAULTS, replicaCount: either('a values file', 7, 6) },
    'apps/tracking/release.yaml': release('tracking', 'lib', {}, { reconcileStrategy: 'Revision' }),
    'apps/stack/release.yaml': release('stack', 'stack', {
      values: { replicas: either('a release that a chart renders', 9, 8) },
    }),
    'apps/inputs/provider.yaml': unless(
      'a provider goes',
      ofOperator('ResourceSetInputProvider', 'teams', {
        type: 'Static',
        defaultValues: { team: either("a provider's input", 'gold', 'red') },
      }),
    ),
    'apps/sets/all.yaml': [
      ofOperator('ResourceSet', 'teams', {
        inputsFrom: [{ selector: { matchLabels: { for: 'sets' } } }],
        resources: [applying('team-<< inputs.team >>', './teams/<< inputs.team >>')],
      }),
      ...unless(
        'a set goes',
        ofOperator('ResourceSet', 'releases', {
          inputs: [{ name: 'of-set', size: either("a set's input", 3, 2) }],
          resources: [
            release('<< inputs.name >>', 'web', {
              values: { replicaCount: either('a template that fails', '<< inputs.sise >>', '<< inputs.size >>') },
              valuesFrom: [{ kind: 'ConfigMap', name: 'copied' }],
            }),
          ],
        }),
      ),
      ofOperator('ResourceSet', 'copies', {
        resources: [
          object(
            'v1',
            'ConfigMap',
            'copied',
            {},
            { ...inShop, annotations: { [`${OPERATOR}/copyFrom`]: 'shop/original' } },
          ),
        ],
      }),
    ],
    'apps/plain/original.yaml': configMap(
      'original',
      { 'values.yaml': `image: { tag: ${either('what a set copies', 'b', 'a')} }` },
      inShop,
    ),
    'teams/red/map.yaml': configMap('red', { a: either("a file below a set's Kustomization", 'new', 'old') }, inShop),
    'teams/gold/map.yaml': configMap('gold', undefined, inShop),
    'apps/custom/all.yaml': [
      custom('Widget', 'one', either('a custom resource', 'large', 1)),
      custom('Gadget', 'two', either("a custom resource of a chart's kind", 'large', 1)),
    ],
    'apps/keys/all.yaml': [
      secret('login', { [either('a key goes', 'pass', 'password')]: 'x' }, inShop),
      ...unless('a mounted ConfigMap goes', configMap('motd', undefined, inShop)),
    ],
    'apps/reader/pod.yaml': reader(either('a key that is not there', 'passwrod', 'password'), {
      tier: either('a label comes', 'front', undefined),
      app: either('a label goes', 'site', 'web'),
      replicas: either('replicas against an autoscaler', 2, undefined),
    }),
    'apps/user/release.yaml': release('user', 'user', {
      values: { from: either('a value that names nothing', 'news', 'motd') },
    }),
    'apps/edge/all.yaml': [
      gateway({ hostname: either("a listener's host", '*.example.org', '*.example.com') }, inShop),
      service('front', { ports: [{ port: either('a port goes', 8080, 80) }] }, inShop),
    ],
    'apps/routes/route.yaml': route(
      {
        hostnames: [either("a route's host", 'shop.example.net', 'shop.example.com')],
        parentRefs: [{ name: either('a Gateway that is not there', 'internal', 'edge') }],
        rules: [{ backendRefs: [{ name: 'front', port: 80 }] }],
      },
      inShop,
    ),
    'apps/far/route.yaml': route(
      { rules: [{ backendRefs: [{ name: 'back', port: 80, ...inShop }] }] },
      { namespace: either('a route without a grant', 'default', 'tools') },
    ),
    'apps/grants/all.yaml': [
      service('back', {}, inShop),
      ...unless('a grant goes', grant({ namespace: 'tools' }, {}, inShop)),
    ],
    'apps/disk/all.yaml': [
      deployment('disk'),
      claim('disk-data'),
      ...when('a claim that nothing mounts', claim('disk-spare')),
    ],
    'apps/writer/pod.yaml': mounting(
      either('a mount goes', { emptyDir: {} }, { persistentVolumeClaim: { claimName: 'disk-data' } }),
    ),
    'apps/guard/all.yaml': [
      budget({ app: either('a selector of nothing', 'none', 'web') }, inShop),
      autoscaler('reader', {}, inShop),
    ],
    'apps/blue/kustomization.yaml': {
      namespace: 'shop',
      namePrefix: 'blue-',
      resources: ['../../bases/worker', 'map.yaml'],
      components: unless('a component is dropped', '../../components/tuned'),
    },
    'apps/blue/map.yaml': configMap('tuning'),
    'apps/green/kustomization.yaml': {
      namespace: 'shop',
      namePrefix: 'green-',
      resources: ['../../bases/worker'],
      components: ['../../components/tuned'],
    },
    ...(is('a manifest that is not listed') && { 'apps/green/forgotten.yaml': configMap('forgotten') }),
    'bases/worker/kustomization.yaml': { resources: ['worker.yaml'] },
    ...(!is('a base loses a file') && {
      'bases/worker/worker.yaml': deployment('worker', { image: either('a base', 'worker:2', 'worker:1') }),
    }),
    'components/tuned/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      patches: [
        {
          target: { name: 'tuning' },
          patch: JSON.stringify([{ op: 'add', path: '/data/level', value: either('a component', 'high', 'low') }]),
        },
      ],
    },

    ...mountingChart(),
    ...chart(
      {
        name: 'site',
        version: either("a chart's version", '1.1.0', '1.0.0'),
        dependencies: [{ name: 'lib', version: '*', repository: 'file://../lib' }],
        templates: {
          'deployment.yaml': DEPLOYMENT,
          'map.yaml': configMapOf([either('a template', 'a: new', 'a: old')], '{{ .Release.Name }}-map'),
        },
      },
      'charts/web',
    ),
    ...chart(
      {
        name: 'lib',
        values: {},
        templates: {
          'map.yaml': configMapOf([either("a chart's dependency", 'a: new', 'a: old')], '{{ .Release.Name }}-lib'),
        },
      },
      'charts/lib',
    ),
    ...chart(
      {
        name: 'operator',
        values: {},
        templates: { 'crd.yaml': definition('Gadget', either("a chart's definition", 'string', 'integer')) },
      },
      'charts/operator',
    ),
    ...chart(
      {
        name: 'stack',
        values: { replicas: 1 },
        templates: {
          'release.yaml': JSON.stringify(release('inner', 'web', { values: { replicaCount: 'COUNT' } })).replace(
            '"COUNT"',
            '{{ .Values.replicas }} ',
          ),
        },
      },
      'charts/stack',
    ),
  };
}

export const tangledFleet = (edits) => filesFor((edit) => edits.includes(edit));

const asked = new Set();
for (const answer of [true, false]) filesFor((edit) => asked.add(edit) && answer);
export const EDITS = [...asked];
