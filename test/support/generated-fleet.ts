import fc from 'fast-check';
import { chart, configMapOf, helmRepository, patching, releaseOf } from './charts.js';
import { configMap, gitRepository, kustomization } from './objects.js';

// A repository is made from genes. Each has a few answers, of which the first is the plain one.
//
//   root ─▶ config (./config): variables and shared values
//        ─▶ plain (./plain, ./other): manifests, under every field that shapes them
//        ─▶ apps (./apps): a release, and a generator of its values

const SETTING = 'kustomize.toolkit.fluxcd.io';
const WORDS = ['red', 'green', 'blue'];
const SKIPS = [undefined, ['ssa', 'IfNotPresent'], ['ssa', 'Merge'], ['prune', 'disabled']];
const adding = (key, value, target = { kind: 'ConfigMap' }) => ({
  target,
  patch: JSON.stringify([{ op: 'add', path: `/data/${key}`, value }]),
});
const merging = (kind, rest) => ({
  target: { kind },
  patch: JSON.stringify({
    apiVersion: kind === 'ConfigMap' ? 'v1' : 'apps/v1',
    kind,
    metadata: { name: 'any' },
    ...rest,
  }),
});
const COMMON = [undefined, { labels: { team: 'shop' } }, { labels: { team: 'ops' }, annotations: { note: 'a' } }];
const IMAGES = [
  undefined,
  [{ name: 'example.com/app', newTag: '9' }],
  [{ name: 'example.com/app', newName: 'example.org/app' }],
];

export const GENES = {
  readme: WORDS,
  // The root
  parentPatch: [undefined, 'red', 'green'],
  // config
  variable: WORDS,
  secretVariable: WORDS,
  shared: WORDS,
  sharedKey: ['shared', 'other'],
  single: ['red', '7', 'true', '1000000'],
  // Under IfNotPresent, fluxgate takes their data for unknown.
  configSetting: [undefined, ['prune', 'disabled']],
  // plain
  text: [...WORDS, '${VARIABLE}', 'a-${SECRET}', '${UNSET:=default}', '$${VARIABLE}', '${INLINE^^}'],
  note: WORDS,
  replicas: [1, 2, 3],
  tag: ['1', '2'],
  mapName: ['page', 'renamed'],
  mapSetting: [...SKIPS, ['substitute', 'disabled']],
  hasExtra: [false, true],
  sealed: WORDS,
  generated: [undefined, 'red', 'green'],
  listing: ['own', 'none'],
  ownPatch: [undefined, 'red', 'green'],
  path: ['./plain', './other'],
  namePrefix: [undefined, 'a-'],
  nameSuffix: [undefined, '-z'],
  images: IMAGES,
  patches: [
    undefined,
    [adding('patched', 'red')],
    [adding('own', 'flux'), merging('Deployment', { spec: { replicas: 5 } })],
    [adding('patched', '${VARIABLE}', { kind: 'ConfigMap', labelSelector: 'tier=front' })],
  ],
  components: [undefined, ['../component'], ['../component', '../absent']],
  component: WORDS,
  commonMetadata: COMMON,
  inline: [undefined, { INLINE: 'red' }, { INLINE: 'green', VARIABLE: 'inline' }],
  prune: [true, false],
  ignore: [
    undefined,
    [{ paths: ['/spec/replicas'], target: { kind: 'Deploy.*' } }],
    [{ paths: ['/data/note'], target: { labelSelector: 'tier in (front)' } }],
    [{ paths: ['/spec/template/spec/containers/0/image', '/data/text'] }],
  ],
  // apps
  hasRelease: [true, false],
  releaseObject: ['app', 'other'],
  releaseName: [undefined, 'named'],
  releaseSetting: SKIPS,
  appsPrune: [true, false],
  appsIgnore: [undefined, [{ paths: ['/spec/values/inline'], target: { kind: 'HelmRelease' } }]],
  from: ['git', 'git', 'git', 'http', 'oci'],
  wanted: ['1.0.0', '1.1.0'],
  version: ['1.0.0', '1.0.1', '1.1.0'],
  template: WORDS,
  default: WORDS,
  strategy: [undefined, undefined, 'Revision'],
  valuesFiles: [undefined, ['app/values.yaml', 'prod.yaml']],
  prod: WORDS,
  interval: ['1h', '2h'],
  inlineValue: [...WORDS, '${VARIABLE}'],
  moreValues: [undefined, { extra: true }, { nested: { a: 'own' }, list: [1] }, { replicas: 2, shared: 'hidden' }],
  generatedValue: WORDS,
  valuesFrom: [[], ['shared'], ['shared', 'generated'], ['generated', 'single', 'shared'], ['absent', 'single']],
  postRenderers: [
    undefined,
    [patching({ kind: 'ConfigMap' }, { op: 'add', path: '/data/post', value: 'red' })],
    [
      { kustomize: { images: IMAGES[1] } },
      { kustomize: { patches: [merging('ConfigMap', { data: { post: 'green' } })] } },
    ],
  ],
  releaseMetadata: COMMON,
  preserveValues: [undefined, undefined, true],
  isPinned: [false, false, true],
};

// These stop a cluster from taking a first commit, so only an edit sets them.
const LATER = {
  suspended: ['config', 'plain', 'apps', 'release'],
  mapSetting: [
    ['ssa', 'Ignore'],
    ['reconcile', 'disabled'],
  ],
  configSetting: [['reconcile', 'disabled']],
};

const EDITS = [...Object.entries(GENES), ...Object.entries(LATER), ['suspended', LATER.suspended]];
const edit = fc.oneof(
  ...EDITS.map(([gene, answers]) => fc.constantFrom(...answers).map((answer) => ({ [gene]: answer }))),
);
const anyState = fc.record(
  Object.fromEntries(
    Object.entries(GENES).map(([gene, answers]) => [
      gene,
      fc.oneof(fc.constant(answers[0]), fc.constantFrom(...answers)),
    ]),
  ),
);

export const PLAIN = Object.fromEntries(Object.entries(GENES).map(([gene, [answer]]) => [gene, answer]));

/** A first state, and the edits of each commit after it. */
export function seriesOf(seed, commits) {
  const edits = fc.array(edit, { minLength: 6, maxLength: 16 }).map((all) => Object.assign({}, ...all));
  const series = fc.tuple(anyState, fc.array(edits, { minLength: commits, maxLength: commits }));
  return fc.sample(fc.noBias(series), { seed, numRuns: 1 })[0];
}

/** A chart from Git races the release's new spec, so where it moves, what decides how the upgrade goes stays. */
export function edited(state, edits) {
  const next = { ...state, ...edits };
  const chartMoves = state.from === 'git' && (state.strategy === 'Revision' || state.version !== next.version);
  if (!chartMoves) return next;
  const suspended = next.suspended === 'release' ? state.suspended : next.suspended;
  return { ...next, suspended, preserveValues: state.preserveValues, isPinned: state.isPinned };
}

const workload = (name, replicas, image) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: ${replicas}
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: app, image: '${image}' }] }
`;

export function chartOf({ version, template, default: word }) {
  return chart({
    version,
    values: { replicas: 1, nested: { a: word, b: word }, [`only${version.replaceAll('.', '')}`]: word },
    templates: {
      'map.yaml': configMapOf([
        `text: ${template}`,
        'values: {{ toJson .Values | quote }}',
        'single: "{{ .Values.single }}"',
      ]),
      'deployment.yaml': workload('{{ .Release.Name }}', '{{ .Values.replicas }}', 'example.com/app:1'),
      'extra.yaml': `{{ if .Values.extra }}\n${configMapOf(['a: b'], '{{ .Release.Name }}-extra')}{{ end }}`,
    },
  });
}

const annotated = (object, setting, more) => {
  const annotations = { ...(setting && { [`${SETTING}/${setting[0]}`]: setting[1] }), ...more };
  return { ...object, metadata: { ...object.metadata, ...(Object.keys(annotations).length > 0 && { annotations }) } };
};

function rootOf(namespace, state, urls) {
  const child = (name, dependsOn, spec) =>
    kustomization(namespace, name, {
      path: `./${name}`,
      targetNamespace: namespace,
      // So each has its new spec before it applies the commit.
      dependsOn: dependsOn.map((other) => ({ name: other })),
      suspend: state.suspended === name || undefined,
      ...spec,
    });
  const substituteFrom = [
    { kind: 'ConfigMap', name: 'variables' },
    { kind: 'Secret', name: 'variables' },
  ];
  const { path, namePrefix, nameSuffix, images, patches, components, commonMetadata, prune, ignore } = state;
  const target = { kind: 'Kustomization', name: 'apps' };
  const byParent = JSON.stringify([{ op: 'add', path: '/spec/values/parent', value: state.parentPatch }]);
  const patch = [{ op: 'add', path: '/spec/patches', value: [{ target: { kind: 'HelmRelease' }, patch: byParent }] }];
  return {
    'clusters/prod/kustomization.yaml': {
      resources: ['all.yaml'],
      patches: state.parentPatch && [{ target, patch: JSON.stringify(patch) }],
    },
    'clusters/prod/all.yaml': [
      gitRepository(namespace, 'fleet', { url: urls.git }),
      kustomization(namespace, 'root', { path: './clusters/prod' }),
      helmRepository({ url: urls.http }, 'charts', { namespace }),
      child('config', ['root']),
      child('plain', ['root', 'config'], {
        ...{ path, namePrefix, nameSuffix, images, patches, components, commonMetadata, prune, ignore },
        ignoreMissingComponents: true,
        force: true,
        postBuild: { substitute: { INLINE: 'none', ...state.inline }, substituteFrom },
      }),
      child('apps', ['root', 'config'], {
        prune: state.appsPrune,
        ignore: state.appsIgnore,
        postBuild: { substituteFrom },
      }),
    ],
  };
}

function configOf(namespace, state) {
  const maps = [
    configMap(namespace, 'variables', { VARIABLE: state.variable }),
    configMap(namespace, 'shared', { 'values.yaml': `${state.sharedKey}: ${state.shared}`, single: state.single }),
  ];
  const secret = {
    ...configMap(namespace, 'variables', { SECRET: btoa(`hidden-${state.secretVariable}`) }),
    kind: 'Secret',
  };
  return { 'config/all.yaml': [...maps.map((map) => annotated(map, state.configSetting)), secret] };
}

function plainOf(state, folder) {
  const page = configMap(undefined, state.mapName, { text: `is ${state.text}`, note: state.note, folder });
  page.metadata.labels = { tier: 'front' };
  const maps = [
    annotated(page, state.mapSetting),
    { ...configMap(undefined, 'sealed', { word: state.sealed }), immutable: true },
    ...(state.hasExtra ? [configMap(undefined, `extra-${folder}`, { a: 'b' })] : []),
  ];
  const config = {
    resources: ['maps.yaml', 'deep/web.yaml'],
    patches: state.ownPatch && [adding('own', state.ownPatch)],
    configMapGenerator: state.generated && [{ name: 'made', literals: [`word=${state.generated}`] }],
  };
  return {
    [`${folder}/maps.yaml`]: maps,
    [`${folder}/deep/web.yaml`]: workload('web', state.replicas, `example.com/app:${state.tag}`),
    ...(state.listing === 'own' && { [`${folder}/kustomization.yaml`]: config }),
  };
}

const VALUES_FROM = {
  shared: { kind: 'ConfigMap', name: 'shared' },
  generated: { kind: 'ConfigMap', name: 'generated' },
  single: { kind: 'ConfigMap', name: 'shared', valuesKey: 'single', targetPath: 'single' },
  absent: { kind: 'ConfigMap', name: 'absent', optional: true },
};

function appsOf(namespace, state, urls) {
  const inGit = {
    chart: './app',
    sourceRef: { kind: 'GitRepository', name: 'fleet' },
    reconcileStrategy: state.strategy,
    valuesFiles: state.valuesFiles,
  };
  const ways = {
    git: { chart: { spec: inGit } },
    http: {
      chart: { spec: { chart: 'app', version: state.wanted, sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
    },
    oci: { chartRef: { kind: 'OCIRepository', name: 'app' } },
  };
  const spec = {
    ...ways[state.from],
    interval: state.interval,
    suspend: state.suspended === 'release' || undefined,
    // Two HelmReleases never claim one release.
    releaseName: state.releaseName && `${state.releaseName}-${state.releaseObject}`,
    install: { disableWait: true },
    upgrade: { disableWait: true, preserveValues: state.preserveValues },
    uninstall: { disableWait: true },
    maxHistory: 0,
    values: { inline: state.inlineValue, ...state.moreValues },
    valuesFrom: state.valuesFrom.map((name) => VALUES_FROM[name]),
    postRenderers: state.postRenderers,
    commonMetadata: state.releaseMetadata,
  };
  const pin = state.isPinned && { 'fluxgate.dev/pin-values': 'true' };
  const release = annotated(releaseOf(spec, state.releaseObject, { namespace }), state.releaseSetting, pin);
  const oci = { interval: '1h', url: urls.oci, insecure: true, ref: { tag: state.wanted } };
  const source = { ...helmRepository({}, 'app', { namespace }), kind: 'OCIRepository', spec: oci };
  return {
    'apps/all.yaml': state.hasRelease ? [source, release] : [source],
    'apps/values.txt': `nested: { b: ${state.generatedValue} }`,
    'apps/kustomization.yaml': {
      resources: ['all.yaml'],
      configMapGenerator: [
        { name: 'generated', files: ['values.yaml=values.txt'], options: { disableNameSuffixHash: true } },
      ],
    },
  };
}

/** `urls` are those of the repository itself, a Helm repository and an OCI chart. */
export function generatedFleet(namespace, state, urls) {
  return {
    'README.md': state.readme,
    'prod.yaml': { prod: state.prod },
    'component/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      patches: [adding('component', state.component)],
    },
    ...rootOf(namespace, state, urls),
    ...configOf(namespace, state),
    ...plainOf(state, 'plain'),
    ...plainOf(state, 'other'),
    ...chartOf(state),
    ...appsOf(namespace, state, urls),
  };
}
