import {
  chart,
  configMapOf,
  DEFAULTS,
  DEPLOYMENT,
  fromChart,
  fromRepository,
  hookOf,
  patching,
} from '../support/charts.js';

// Each row is one release in a namespace of its own: `[chart, spec, other objects]`. A chart is written to the row's
// folder, and `~` stands for that folder in a path.

const showing = (...lines) => ({ templates: { 'map.yaml': configMapOf(lines) } });
const VALUES = showing('values: {{ toJson .Values | quote }}', 'version: {{ .Chart.Version }}');
const VERSION_LABEL = {
  templates: {
    'map.yaml': configMapOf(['a: b'], 'map', '  labels:\n    chart: {{ .Chart.Name }}-{{ .Chart.Version }}\n'),
  },
};
const map = (name, data) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data });
const secret = (name, stringData) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });
const source = (kind, name, spec) => ({
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind,
  metadata: { name },
  spec: { interval: '1h', ...spec },
});
const setting = (targetPath, valuesKey) => ({ kind: 'ConfigMap', name: 'set', targetPath, valuesKey });
const adding = (path, value) => patching({ kind: 'ConfigMap' }, { op: 'add', path, value });
const OCI = { chartRef: { kind: 'OCIRepository', name: 'app' } };
const LAYER = {
  layerSelector: { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' },
};
const DEFINITION = (group) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `things.${group}` },
  spec: {
    group,
    scope: 'Cluster',
    names: { kind: 'Thing', plural: 'things' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});

/** What the repositories and registries serve. */
export const published = (version) =>
  chart({ ...VALUES, version, values: { from: 'defaults' }, files: { 'prod.yaml': { from: 'prod' } } });

export function deployedRows({ http, privateHttp, registry, privateRegistry, digest, login }) {
  const repository = (spec) => source('HelmRepository', 'charts', spec);
  const oci = (spec) => source('OCIRepository', 'app', { url: registry.urlOf('charts/app'), insecure: true, ...spec });
  const auths = { [privateRegistry.address]: login };
  const dockerLogin = {
    ...secret('login', { '.dockerconfigjson': JSON.stringify({ auths }) }),
    type: 'kubernetes.io/dockerconfigjson',
  };
  const withLogin = { secretRef: { name: 'login' } };
  return {
    plain: [{}, { values: { replicaCount: 2, resources: { limits: { cpu: '1' } } } }],
    merged: [
      VALUES,
      {
        valuesFrom: [
          { kind: 'ConfigMap', name: 'first' },
          { kind: 'Secret', name: 'second', valuesKey: 'own.yaml' },
          { kind: 'ConfigMap', name: 'first', valuesKey: 'absent', optional: true },
        ],
        values: { map: { c: 'inline' }, image: { tag: null } },
      },
      map('first', { 'values.yaml': 'map: { a: 1, b: 1, c: 1 }\nlist: [1, 2]\nflag: yes' }),
      secret('second', { 'own.yaml': 'map: { b: 2 }\nlist: [3]' }),
    ],
    keys: [
      VALUES,
      { valuesFrom: [{ kind: 'ConfigMap', name: 'own' }], values: { grid: { y: 'inline' } } },
      map('own', { 'values.yaml': 'grid: { x: 1, y: 2, off: 3, "on": 4, 1.10: 5, 0x1F: 6, commit: 123e4567 }' }),
    ],
    'target-path': [
      showing('set: "{{ .Values.set }}"', 'file: "{{ .Values.file }}"', 'all: {{ toJson .Values | quote }}'),
      {
        valuesFrom: [
          setting('set', 'number'),
          setting('quoted', 'quoted'),
          setting('list[1].a\\.b', 'list'),
          setting('pair', 'pair'),
          setting('top', 'text'),
          setting('nested.key', 'text'),
          setting('zero', 'zero'),
        ],
        values: { file: 1000000, top: 'inline', nested: { key: 'inline' } },
      },
      map('set', {
        number: '1000000',
        quoted: '"12"',
        list: '{a,TRUE,3}',
        pair: 'a\\,b,other=1',
        text: 'set',
        zero: '007',
      }),
    ],
    'target-path-wins': [
      VALUES,
      { valuesFrom: [setting('nested.key', 'text')], values: { nested: { key: 'inline' } } },
      map('set', { text: 'set' }),
    ],
    'values-files': [
      { ...VALUES, files: { 'prod.yaml': { only: 'prod' } } },
      fromChart({ chart: '~', valuesFiles: ['~/prod.yaml'] }),
    ],
    revision: [VALUES, fromChart({ chart: '~', reconcileStrategy: 'Revision' })],
    'revision-and-files': [
      { ...VALUES, version: 'v1.2.0-rc.1+own' },
      fromChart({
        chart: '~',
        reconcileStrategy: 'Revision',
        valuesFiles: ['~/values.yaml', 'absent.yaml'],
        ignoreMissingValuesFiles: true,
      }),
    ],
    'long-name': [
      showing('name: {{ .Release.Name }}'),
      { targetNamespace: 'long-name', name: 'a-name-that-is-too-long-for-helm-with-its-namespace' },
    ],
    'post-renderers': [
      { templates: { 'map.yaml': configMapOf(['a: b']), 'deployment.yaml': DEPLOYMENT } },
      {
        commonMetadata: {
          labels: { team: 'shop', 'helm.toolkit.fluxcd.io/name': 'lost' },
          annotations: { note: 'common' },
        },
        postRenderers: [
          adding('/data/first', 'one'),
          patching({ kind: 'ConfigMap' }, { op: 'copy', from: '/data/first', path: '/data/second' }),
          adding('/metadata/labels', { team: 'lost', own: 'kept' }),
          {
            kustomize: {
              images: [{ name: 'example.com/app', newName: 'example.com/mirror', newTag: '2' }],
              patches: [
                { patch: '{ apiVersion: apps/v1, kind: Deployment, metadata: { name: app }, spec: { replicas: 3 } }' },
              ],
            },
          },
        ],
      },
    ],
    deleted: [
      { templates: { 'a.yaml': configMapOf(['a: b'], 'a'), 'b.yaml': configMapOf(['a: b', 'a: c'], 'b') } },
      {
        postRenderers: [
          {
            kustomize: {
              patches: [{ target: { name: 'b' }, patch: '{ $patch: delete, kind: any, metadata: { name: any } }' }],
            },
          },
        ],
      },
    ],
    hooks: [
      {
        templates: {
          'map.yaml': configMapOf(['a: b']),
          'hook.yaml': hookOf('hook'),
          'test.yaml': hookOf('test', 'test'),
        },
      },
      { postRenderers: [adding('/data/patched', 'yes')], commonMetadata: { labels: { team: 'shop' } } },
    ],
    definitions: [
      {
        templates: {
          'thing.yaml': 'apiVersion: own.example.com/v1\nkind: Thing\nmetadata: { name: thing }',
          'map.yaml': configMapOf(['has: "{{ .Capabilities.APIVersions.Has "own.example.com/v1/Thing" }}"']),
        },
        files: { 'crds/things.yaml': DEFINITION('own.example.com') },
      },
      { postRenderers: [patching({}, { op: 'add', path: '/metadata/annotations/seen', value: 'yes' })] },
    ],
    'not-a-definition': [{ ...showing('a: b'), files: { 'crds/map.yaml': map('in-crds', { a: 'b' }) } }],
    'skip-crds': [
      { ...showing('a: b'), files: { 'crds/things.yaml': DEFINITION('skipped.example.com') } },
      { install: { skipCRDs: true, disableWait: true } },
    ],
    'test-filters': [
      {
        templates: {
          'map.yaml': configMapOf(['a: b']),
          ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.yaml`, hookOf(name, 'test')])),
        },
      },
      { test: { enable: true, filters: [{ name: 'a' }, { name: 'b' }, { name: 'b', exclude: true }] } },
    ],
    anchors: [
      {
        ...showing('a: "{{ .Chart.Version }} {{ .Chart.AppVersion }}"'),
        files: { 'Chart.yaml': 'apiVersion: v2\nname: app\nversion: &version 1.0.0\nappVersion: *version\n' },
      },
      fromChart({ chart: '~', reconcileStrategy: 'Revision' }),
    ],
    'ignore-dialect': [
      {
        ...showing('files: "{{ range $path, $_ := .Files.Glob "data/**" }}{{ $path }} {{ end }}"'),
        files: { 'data/a.txt': 'a', 'data/b.txt': 'b', 'data/c/b.txt': 'b', '.helmignore': '  a.txt\n*/b.txt\nx*[' },
      },
    ],
    'large-integers': [
      showing('inline: "{{ int64 .Values.inline }}"', 'list: "{{ .Values.list }}"'),
      { values: { inline: 9007199254740993n }, valuesFrom: [setting('list', 'list')] },
      map('set', { list: '{a,1000000}' }),
    ],
    'api-list': [
      showing(
        ...[
          'policy/v1beta1',
          'policy/v1',
          'apps/v1/Deployment',
          'helm.toolkit.fluxcd.io/v2',
          'other.example.com/v1',
        ].map((api, position) => `api${position}: "{{ .Capabilities.APIVersions.Has "${api}" }}"`),
        'minor: "{{ .Capabilities.KubeVersion.Minor }}"',
        'found: "{{ len (lookup "v1" "Secret" "default" "absent") }}"',
      ),
    ],
    'final-text': [
      {
        templates: {
          'a.yaml': configMapOf(['text: |', '  trimmed {{- "" -}}'], 'a'),
          'b.yaml': `${configMapOf(['text: |', '  before a separator'], 'b')}---\n${configMapOf(['text: |+', '  kept', ''], 'c')}`,
          'd.yaml': configMapOf(['text: |', '  last'], 'd'),
        },
      },
    ],
    'final-text-trimmed': [showing('text: |', '  last {{- "" -}}')],
    'yaml-words': [showing('a: on', 'b: no', 'c: 2020-01-02')],
    files: [
      {
        ...showing('files: "{{ range $path, $_ := .Files.Glob "data/*" }}{{ $path }} {{ end }}"'),
        files: { 'data/logo.png': 'image', 'data/a.txt': 'a', 'data/b.bak': 'b', '.helmignore': '*.bak\n*.tgz' },
      },
    ],
    dependencies: [
      {
        ...showing('a: b'),
        files: chart(
          {
            ...showing('own: {{ .Values.own }}'),
            name: 'local',
            templates: { 'a.yaml': configMapOf(['own: {{ .Values.own }}'], '{{ .Chart.Name }}') },
          },
          '../local',
        ),
        dependencies: [
          { name: 'local', version: '1.x', repository: 'file://../local', alias: 'one' },
          { name: 'local', version: '1.x', repository: 'file://../local', alias: 'two', condition: 'two.enabled' },
        ],
      },
      { values: { one: { own: 'first' }, two: { enabled: false } } },
    ],
    'remote-dependency': [
      { name: 'parent', templates: {}, dependencies: [{ name: 'app', version: '~1.0', repository: http.url }] },
    ],
    'helm-chart': [
      VALUES,
      { chartRef: { kind: 'HelmChart', name: 'app' } },
      source('HelmChart', 'app', {
        chart: 'app',
        version: '1.0.0',
        sourceRef: { kind: 'HelmRepository', name: 'charts' },
      }),
      repository({ url: http.url }),
    ],
    'http-range': [undefined, fromRepository('1.x'), repository({ url: http.url })],
    'http-latest': [undefined, fromRepository(undefined), repository({ url: `${http.url}/` })],
    'http-files': [
      undefined,
      fromRepository('1.0.0', { valuesFiles: ['values.yaml', 'prod.yaml'] }),
      repository({ url: http.url }),
    ],
    'http-login': [
      undefined,
      fromRepository('1.0.0'),
      repository({ url: privateHttp.url, ...withLogin }),
      secret('login', login),
    ],
    'oci-range': [
      undefined,
      fromRepository('>=1.0.0 <2'),
      repository({ url: registry.urlOf('charts'), type: 'oci', insecure: true }),
    ],
    'oci-login': [
      undefined,
      fromRepository('1.0.0'),
      repository({ url: privateRegistry.urlOf('charts'), type: 'oci', insecure: true, ...withLogin }),
      dockerLogin,
    ],
    'oci-tag': [undefined, OCI, oci({ ref: { tag: '1.0.0' }, ...LAYER })],
    'oci-semver': [undefined, OCI, oci({ ref: { semver: '1.x' } })],
    'oci-digest': [undefined, OCI, oci({ ref: { digest }, ...LAYER })],
    'oci-artifact-login': [
      undefined,
      OCI,
      oci({ url: privateRegistry.urlOf('charts/app'), ref: { tag: '1.0.0' }, ...withLogin }),
      dockerLogin,
    ],
    nested: [
      {
        templates: {
          'values.yaml': configMapOf(['values.yaml: "from: parent"'], 'inner'),
          'source.yaml': JSON.stringify(repository({ url: http.url })),
          'release.yaml': JSON.stringify({
            apiVersion: 'helm.toolkit.fluxcd.io/v2',
            kind: 'HelmRelease',
            metadata: { name: 'child' },
            spec: { interval: '1h', ...fromRepository('1.0.0'), valuesFrom: [{ kind: 'ConfigMap', name: 'inner' }] },
          }),
        },
      },
    ],
  };
}

/** Each starts with the rule that denies it, and what the real controllers say. */
export function failingRows({ http, registry, digest }) {
  const repository = (spec) => source('HelmRepository', 'charts', spec);
  const oci = (tag) =>
    source('OCIRepository', 'app', { url: registry.urlOf('charts/app'), insecure: true, ref: { tag } });
  const strict = {
    files: {
      'values.schema.json': {
        properties: { image: { additionalProperties: false, properties: { repository: {}, tag: {} } } },
      },
    },
  };
  return {
    schema: ['values-schema', /additional properties 'tga'/, strict, { values: { image: { tga: '2' } } }],
    required: ['render-failed', /give a host/, showing('a: {{ required "give a host" .Values.host }}')],
    'double-star': ['chart-invalid', /double-star/, { files: { '.helmignore': '**/*.bak' } }],
    'no-openapi': [
      'field-not-in-schema',
      /field not declared in schema/,
      { templates: { 'map.yaml': `${configMapOf(['a: b'])}datum: {}\n` } },
      { install: { disableOpenAPIValidation: true } },
    ],
    'nil-pointer': ['render-failed', /nil pointer/, {}, { values: { image: null } }],
    shape: ['render-failed', /can't evaluate field/, {}, { values: { image: 'app:2' } }],
    'values-text': [
      'render-failed',
      /could not resolve ConfigMap chart values/,
      {},
      { valuesFrom: [{ kind: 'ConfigMap', name: 'own' }] },
      map('own', { 'values.yaml': '- a' }),
    ],
    'values-null-key': [
      'render-failed',
      /unsupported map key/,
      {},
      { valuesFrom: [{ kind: 'ConfigMap', name: 'own' }] },
      map('own', { 'values.yaml': 'routes: { null: drop }' }),
    ],
    'values-comma': [
      'render-failed',
      /key "db-1" has no value/,
      {},
      { valuesFrom: [setting('hosts', 'hosts')] },
      map('set', { hosts: 'db-0,db-1' }),
    ],
    'second-handler': [
      'built-in-rule-failed',
      /may not specify more than 1 handler/,
      {
        values: { ...DEFAULTS, probe: { httpGet: { port: 80 } } },
        templates: { 'a.yaml': `${DEPLOYMENT}          livenessProbe: {{ toJson .Values.probe }}\n` },
      },
      { values: { probe: { tcpSocket: { port: 80 } } } },
    ],
    'patch-path': [
      'postrenderer-failed',
      /missing path/,
      {},
      {
        postRenderers: [
          patching({ kind: 'Deployment' }, { op: 'replace', path: '/spec/strategy/type', value: 'Recreate' }),
        ],
      },
    ],
    'patch-object': [
      'postrenderer-failed',
      /no matches for Id|no resource matches/,
      {},
      {
        postRenderers: [
          {
            kustomize: {
              patches: [
                {
                  patch: '{ apiVersion: apps/v1, kind: Deployment, metadata: { name: other }, spec: { replicas: 3 } }',
                },
              ],
            },
          },
        ],
      },
    ],
    'duplicate-key': ['render-output-invalid', /already defined/, showing('a: b', 'a: c')],
    'duplicate-object': [
      'render-output-invalid',
      /already registered id/,
      { templates: { 'a.yaml': configMapOf(['a: b']), 'b.yaml': configMapOf(['a: b']) } },
    ],
    'no-name': [
      'render-output-invalid',
      /missing metadata.name/,
      { templates: { 'a.yaml': configMapOf(['a: b'], '') } },
    ],
    'number-key': ['render-output-invalid', /unsupported type/, showing('9000: web')],
    'plus-label': [
      'metadata-invalid',
      /metadata.labels: Invalid value/,
      VERSION_LABEL,
      fromChart({ chart: '~', reconcileStrategy: 'Revision' }),
    ],
    'number-env': ['value-not-string', /expected string/, {}, { values: { env: [{ name: 'A', value: 1 }] } }],
    'number-label': [
      'value-not-string',
      /string/,
      { templates: { 'a.yaml': configMapOf(['a: b'], 'a', '  labels: { a: 1 }\n') } },
    ],
    'unknown-field': [
      'field-not-in-schema',
      /field not declared in schema/,
      {},
      { values: { resources: { limit: { cpu: '1' } } } },
    ],
    'removed-api': [
      'api-version-not-served',
      /no matches for kind/,
      { templates: { 'a.yaml': 'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: { name: a }' } },
    ],
    'kube-version': ['chart-kube-version', /requires kubeVersion/, { kubeVersion: '<1.30.0-0' }],
    'no-path': ['chart-not-found', /invalid chart reference/, {}, fromChart({ chart: '~x' })],
    'no-values-file': [
      'chart-invalid',
      /no values file found/,
      {},
      fromChart({ chart: '~', valuesFiles: ['~/absent.yaml'] }),
    ],
    'bad-defaults': ['chart-invalid', /cannot load values.yaml/, { values: 'a: b: c' }],
    'no-dependency': [
      'chart-not-found',
      /no chart found/,
      { values: DEFAULTS, dependencies: [{ name: 'x', version: '1.x', repository: 'file://../../../../x' }] },
    ],
    'no-http-version': [
      'chart-not-found',
      /no 'app' chart with version/,
      undefined,
      fromRepository('1.5.0'),
      repository({ url: http.url }),
    ],
    'no-oci-version': [
      'chart-not-found',
      /not found/,
      undefined,
      fromRepository('1.5.0'),
      repository({ url: registry.urlOf('charts'), type: 'oci', insecure: true }),
    ],
    'no-tag': ['chart-not-found', /MANIFEST_UNKNOWN/, undefined, OCI, oci('1.5.0')],
    'digest-in-tag': ['chart-invalid', /MANIFEST_UNKNOWN/, undefined, OCI, oci(`1.1.0@${digest}`)],
    'other-tag': ['chart-invalid', /does not match chart version/, undefined, OCI, oci('3.0.0-copy')],
  };
}

/** helm-controller never finishes with it, so it waits for its test. */
export const ENDLESS_ROW = [
  showing('id: "{{ .Values.id }}"'),
  { suspend: true, valuesFrom: [setting('id', 'id')] },
  map('set', { id: '9007199254740993' }),
];
