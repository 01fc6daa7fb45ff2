import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { startChartServer } from '../../support/chart-server.js';
import {
  chart,
  configMapOf,
  fromChart,
  fromRepository,
  helmRepository,
  RELEASE_FILE,
  releaseOf,
  rendered,
  verdictOn,
  withRelease,
} from '../../support/charts.js';
import { folderWith, runFluxgate } from '../../support/check.js';
import { startRegistry } from '../../support/registry.js';
import { buildRepository, checkRepository, ENTRY, repositoryWith } from '../../support/repository.js';
import { APPS_FILE, configMap, kustomization, object, source } from '../../support/small-fleet.js';

const printing = (...lines) => ({ templates: { 'map.yaml': configMapOf(lines) } });
const VERSION = printing('version: {{ .Chart.Version }}');
const unchecked = (reason) => expect.stringMatching(new RegExp(`^unchecked basket: .*${reason.source}`));

let server, locked, registry;
beforeAll(async () => {
  [server, locked, registry] = await Promise.all([
    startChartServer(),
    startChartServer({ login: true }),
    startRegistry({ login: true }),
  ]);
  for (const version of ['1.0.0', '1.1.0']) await server.publish(chart({ ...VERSION, version }));
  await Promise.all([locked.publish(chart()), registry.push('charts', chart(VERSION))]);
});
afterAll(() => Promise.all([server, locked, registry].map((one) => one?.stop())));
afterEach(() => vi.unstubAllEnvs());

const online = () => ({ offline: false, cacheDir: folderWith({}) });
const served = (url, version = '1.x', spec = {}) => ({
  [RELEASE_FILE]: [releaseOf(fromRepository(version)), helmRepository({ url, ...spec })],
});

describe('fetching', () => {
  test('a chart is fetched once for all releases and runs, and then serves --offline', async () => {
    const flags = online();
    const files = { ...served(server.url), 'clusters/prod/other.yaml': releaseOf(fromRepository('1.x'), 'other') };
    server.requests.length = 0;
    for (const offline of [false, false, true]) {
      expect((await rendered(files, { ...flags, offline })).map(({ data }) => data.version)).toEqual([
        '1.1.0',
        '1.1.0',
      ]);
    }
    expect(server.requests).toEqual(['/index.yaml', '/app-1.1.0.tgz', '/index.yaml']);
    expect(await verdictOn(served(server.url, '9.0.0'), { ...flags, offline: true })).toEqual([
      unchecked(/the cache lacks the chart/),
    ]);
  });

  test('429 and 5xx are tried again, and a server that keeps failing leaves the release unchecked', async () => {
    server.refusals.push(429, 503);
    expect(await verdictOn(served(server.url), online())).toEqual([]);
    server.refusals.push(500, 500, 500, 500);
    expect(await verdictOn(served(server.url), online())).toEqual([
      unchecked(/answers 500 .* pass --source HelmRepository\/default\/charts=DIR/),
    ]);
  });

  test('a page that is no index is no denial', async () => {
    server.serve({ 'page/index.yaml': '<html>Please log in</html>' });
    expect(await verdictOn(served(`${server.url}/page`), online())).toEqual([unchecked(/no Helm repository's index/)]);
  });

  test("Helm's logins are used, and without them the reason names the command", async () => {
    const oci = served(registry.urlOf('charts'), '1.0.0', { type: 'oci' });
    for (const name of ['HELM_CONFIG_HOME', 'DOCKER_CONFIG']) vi.stubEnv(name, folderWith({}));
    expect(await verdictOn(served(locked.url), online())).toEqual([unchecked(/wants a login \(helm repo add/)]);
    expect(await verdictOn(oci, online())).toEqual([unchecked(/wants a login/)]);
    vi.stubEnv('HELM_REPOSITORY_CONFIG', await locked.addToHelm());
    vi.stubEnv('HELM_REGISTRY_CONFIG', registry.helmConfig);
    expect(await verdictOn(served(locked.url), online())).toEqual([]);
    expect(await verdictOn(oci, online())).toEqual([]);
  });

  test("an OCIRepository's tag is remembered for --offline", async () => {
    vi.stubEnv('HELM_REGISTRY_CONFIG', registry.helmConfig);
    const repository = source('app');
    repository.spec.url = registry.urlOf('charts/app');
    const files = { [RELEASE_FILE]: [releaseOf({ chartRef: { kind: 'OCIRepository', name: 'app' } }), repository] };
    const flags = online();
    const first = await rendered(files, flags);
    expect(first[0].data.version).toMatch(/^1\.0\.0\+[\da-f]{12}$/);
    expect(await rendered(files, { ...flags, offline: true })).toEqual(first);
  });

  test('--source gives a folder for a HelmRepository or an OCIRepository', async () => {
    const folder = repositoryWith({
      ...chart({ ...VERSION, version: '1.5.0' }),
      'app-1.1.0.tgz': server.read('app-1.1.0.tgz'),
    });
    const versionOf = async (files, id, path) =>
      (await rendered(files, { source: new Map([[id, path]]) }))[0].data.version;
    expect(await versionOf(served('https://charts.invalid'), 'HelmRepository/default/charts', folder)).toBe('1.5.0');
    expect(await versionOf(served('https://charts.invalid', '1.1.0'), 'HelmRepository/default/charts', folder)).toBe(
      '1.1.0',
    );
    const oci = { [RELEASE_FILE]: [releaseOf({ chartRef: { kind: 'OCIRepository', name: 'app' } }), source('app')] };
    expect(await versionOf(oci, 'OCIRepository/default/app', join(folder, 'app'))).toMatch(/^1\.5\.0\+/);
  });
});

describe("a schema's references", () => {
  const referring = ($ref, values = { replicaCount: 'two' }) =>
    withRelease({ values }, { files: { 'values.schema.json': { $ref } } });

  test('are fetched once, to any depth, and Helm fetches none', async () => {
    server.serve({
      'schemas/root.json': JSON.stringify({
        $id: `${server.url}/schemas/root.json`,
        properties: { replicaCount: { $ref: 'parts/types.json#/count' } },
      }),
      'schemas/parts/types.json': JSON.stringify({ count: { $ref: '#/whole' }, whole: { type: 'integer' } }),
    });
    const flags = online();
    server.requests.length = 0;
    const url = `${server.url}/schemas/root.json`;
    expect(await verdictOn(referring(url), flags)).toEqual([
      expect.stringMatching(/^deny values-schema: .*want integer/),
    ]);
    expect(await verdictOn(referring(url, { replicaCount: 2 }), { ...flags, offline: true })).toEqual([]);
    expect(server.requests).toEqual(['/schemas/root.json', '/schemas/parts/types.json']);
  });

  test('are not followed under --offline, and the chart is rendered all the same', async () => {
    server.requests.length = 0;
    const files = referring(`${server.url}/schemas/other.json`, {});
    expect(await verdictOn(files)).toEqual([unchecked(/not held against the chart's schema: .*--offline/)]);
    expect(await rendered(files)).toHaveLength(1);
    expect(server.requests).toEqual([]);
  });

  test('never lead to a file, also not from a packed subchart', async () => {
    const $ref = `file://${folderWith({ 'outside.json': 'false' })}/outside.json`;
    expect(await verdictOn(referring($ref, {}))).toEqual([unchecked(/fluxgate reads no file outside a chart/)]);
    await server.publish(chart({ name: 'db', files: { 'values.schema.json': { $ref } } }));
    const parent = withRelease({}, { templates: {}, files: { 'charts/db-1.0.0.tgz': server.read('db-1.0.0.tgz') } });
    expect(await verdictOn(parent)).toEqual([unchecked(/fluxgate reads no file outside a chart/)]);
  });
});

function archiveOf(path) {
  const header = new Header({ path, size: 1, mode: 0o644, type: 'File' });
  header.encode();
  return gzipSync(Buffer.concat([header.block, Buffer.alloc(512, 'a'), Buffer.alloc(1024)]));
}

describe('a chart that passes a limit is unchecked, and the others are still checked', () => {
  test.each([
    [
      'loops for ever',
      printing('{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}'),
      3000,
      /helm ran for over 3 s; raise --tool-timeout/,
    ],
    [
      'eats memory',
      printing('{{ $a := "a" }}{{ range until 40 }}{{ $a = cat $a $a }}{{ end }}'),
      120_000,
      /helm took over 2048 MiB/,
    ],
    [
      'prints without end',
      printing('a: {{ repeat 70000000 "a" }}'),
      120_000,
      /helm (printed over 64|took over 2048) MiB/,
    ],
    [
      'escapes its folder',
      { files: { 'charts/db.tgz': archiveOf('db/../../../escaped') } },
      120_000,
      /a path that leads out of its folder/,
    ],
  ])('one that %s', async (_, ofChart, toolTimeout, reason) => {
    const other = releaseOf({ ...fromChart({ chart: './other' }), values: { replicaCont: 2 } }, 'other');
    const files = { ...withRelease({}, ofChart, other), ...chart({}, 'other') };
    expect(await verdictOn(files, { toolTimeout })).toEqual([
      expect.stringMatching(/^warn values-ignored/),
      unchecked(reason),
    ]);
  });

  test('a chart that renders a release of itself ends', async () => {
    const template = JSON.stringify(releaseOf({}, '{{ .Release.Name }}x'));
    const { summary, unchecked } = await checkRepository(withRelease({}, { templates: { 'release.yaml': template } }));
    expect(summary.releases).toBe(10);
    expect(unchecked).toMatchObject([{ reason: 'it lies more than 10 charts deep' }]);
  });
});

describe('what a chart renders', () => {
  test('a Kustomization and its source are followed', async () => {
    const repository = object(
      'source.toolkit.fluxcd.io/v1',
      'GitRepository',
      'tenant',
      { spec: { interval: '1h', url: 'https://git.invalid/tenant' } },
      { namespace: 'flux-system' },
    );
    const files = {
      ...withRelease(
        {},
        { templates: { 'source.yaml': JSON.stringify(repository), 'own.yaml': JSON.stringify(kustomization('apps')) } },
      ),
      [APPS_FILE]: kustomization('tenant', { path: './', sourceRef: { kind: 'GitRepository', name: 'tenant' } }),
      'apps/all.yaml': configMap('from-chart'),
    };
    const given = new Map([
      ['GitRepository/flux-system/tenant', repositoryWith({ 'a.yaml': configMap('from-tenant') })],
    ]);
    const { objects } = await buildRepository(files, { source: given });
    expect(objects.map(({ value }) => value.metadata.name)).toEqual(
      expect.arrayContaining(['from-chart', 'from-tenant']),
    );
    expect(await verdictOn(files, { source: given })).toEqual([]);
  });

  test("its definitions are in another chart's API list, and judge the repository's objects", async () => {
    const openAPIV3Schema = {
      type: 'object',
      properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
    };
    const spec = {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Thing', plural: 'things' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    };
    const definition = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'things.example.com', { spec });
    const files = {
      ...withRelease(
        {},
        printing('has: "{{ .Capabilities.APIVersions.Has "example.com/v1" }}"'),
        releaseOf(fromChart({ chart: './crds' }), 'crds'),
      ),
      ...chart({ templates: { 'crd.yaml': JSON.stringify(definition) } }, 'crds'),
      [APPS_FILE]: kustomization('apps'),
      'apps/thing.yaml': object('example.com/v1', 'Thing', 'a', { spec: { size: 'large' } }),
    };
    expect((await rendered(files)).find(({ data }) => data).data).toEqual({ has: 'true' });
    expect(await verdictOn(files)).toEqual([expect.stringMatching(/^deny field-invalid: .* @ size: large$/)]);
  });

  test.each([
    [{ values: { env: [{ name: 'PORT', value: 8080 }] } }, {}, /^deny value-not-string: .* @ value: 8080$/],
    [{ values: { resources: { limit: { cpu: '1' } } } }, {}, /^deny field-not-in-schema: .* @ limit:$/],
    [
      { values: { resources: { limit: { cpu: '1' } } }, install: { serverSideApply: false } },
      {},
      /^warn field-not-in-schema: .*client-side/,
    ],
    [
      fromChart({ reconcileStrategy: 'Revision' }),
      { templates: { 'map.yaml': configMapOf(['a: b'], 'a', '  labels:\n    version: {{ .Chart.Version }}\n') } },
      /^deny metadata-invalid: a label value .* @ version: \{\{ .Chart.Version \}\}$/,
    ],
    [
      {
        postRenderers: [
          {
            kustomize: {
              patches: [{ target: { kind: 'Deployment' }, patch: '- op: add\n  path: /spec/paused\n  value: maybe\n' }],
            },
          },
        ],
      },
      {},
      /^deny field-invalid: .* @ value: maybe$/,
    ],
  ])('is held against the API server, at the line that made it: %j', async (spec, ofChart, message) => {
    expect(await verdictOn(withRelease(spec, ofChart))).toEqual([expect.stringMatching(message)]);
  });
});

test.each([
  ['no name', configMapOf(['a: b'], ''), /^deny render-output-invalid: /],
  ['no kind', 'apiVersion: v1\nmetadata: { name: a }', /^deny render-output-invalid: /],
  ['no apiVersion', 'kind: ConfigMap\nmetadata: { name: a }', /^deny api-version-not-served: .*Helm fails on/],
  ['a number for a label', configMapOf(['a: b'], 'a', '  labels: { a: 1 }\n'), /^deny value-not-string: /],
  [
    'a version that is gone',
    'apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: { name: a }',
    /^deny api-version-not-served: /,
  ],
])('an object with %s is denied also where the chart reads the API list', async (_, text, message) => {
  const templates = { 'a.yaml': text, 'b.yaml': '{{ if .Capabilities.APIVersions.Has "v1" }}{{ end }}' };
  expect(await verdictOn(withRelease({}, { templates }))).toEqual([expect.stringMatching(message)]);
});

describe('the command', () => {
  const PASSWORD = 'correct-horse-battery';
  const secret = object('v1', 'Secret', 'login', { stringData: { 'values.yaml': `password: ${PASSWORD}` } });
  const spec = { valuesFrom: [{ kind: 'Secret', name: 'login' }] };
  const run = (files, args, options) => {
    const root = repositoryWith(files);
    return {
      root,
      ...runFluxgate([...args, ENTRY, '--root=.', '--offline', '--cache-dir=cache'], { cwd: root, ...options }),
    };
  };

  test("a Secret's values show in no output, and not in the cache", () => {
    const showing = printing('plain: {{ .Values.password }}', 'encoded: {{ .Values.password | b64enc }}');
    const built = run(withRelease(spec, showing, secret), [
      'build',
      '--only=HelmRelease/default/basket',
      '--output=json',
    ]);
    expect(JSON.parse(built.stdout).items).toMatchObject([{ data: { plain: '***', encoded: '***' } }]);
    const failed = run(withRelease(spec, printing('{{ fail (cat "weak:" .Values.password) }}'), secret), [
      'check',
      '--build',
    ]);
    expect(failed).toMatchObject({ status: 1, stdout: expect.stringContaining('weak: ***') });

    const paths = [built, failed].flatMap(({ root }) =>
      readdirSync(join(root, 'cache'), { recursive: true }).map((path) => join(root, 'cache', path)),
    );
    const cached = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
    expect(cached.length).toBeGreaterThan(0);
    expect([...cached, built.stdout, failed.stdout].filter((text) => text.includes(PASSWORD))).toEqual([]);
  });

  test("the user's cluster and Helm settings are not used", () => {
    server.requests.length = 0;
    const env = { HELM_KUBEAPISERVER: server.url, HELM_NAMESPACE: 'other', HELM_DEBUG: '1' };
    const { stdout } = run(
      withRelease({}, printing('a: "{{ .Release.Namespace }}{{ lookup "v1" "Secret" "a" "b" }}"')),
      ['build'],
      { env },
    );
    expect(stdout).toContain('a: defaultmap[]');
    expect(server.requests).toEqual([]);
  });
});
