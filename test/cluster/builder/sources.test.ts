import { describe, expect, test } from 'vitest';
import { chart, releaseOf } from '../../support/charts.js';
import { commitAll, committed, git } from '../../support/checkout.js';
import { gitRepository } from '../../support/objects.js';
import { writeFiles } from '../../support/registry.js';
import { applying, buildRepository, checkRepository, repositoryWith } from '../../support/repository.js';
import { configMap, findingsIn, object } from '../../support/small-fleet.js';

const NAMESPACE = 'flux-system';
const FLEET = 'https://git.example.com/acme/fleet';
const FORK = 'https://git.example.com/someone/fleet';

const from = (kind, name) => ({ sourceRef: { kind, name } });
const inFlux = (apiVersion, kind, name, spec) => object(apiVersion, kind, name, { spec }, { namespace: NAMESPACE });
const rootSource = (spec) => gitRepository(NAMESPACE, 'flux-system', { url: FLEET, ...spec });
const namesIn = ({ objects }) =>
  objects.filter(({ value }) => value.kind === 'ConfigMap').map(({ value }) => value.metadata.name);
const reasonsIn = ({ unchecked }) => unchecked.map(({ reason }) => reason);

describe('a second source', () => {
  const instance = (ref) => inFlux('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', { sync: { url: FLEET, ref } });
  const on = (branch) => ({ ref: { branch } });
  const FETCHED = /--offline is set/;

  test.each([
    ["has the root's URL and branch, in a fork", [rootSource()], { url: FLEET }],
    ["has a remote's URL and the root's branch", [rootSource()], { url: FORK, ref: { name: 'refs/heads/main' } }],
    ["has the root's tag", [rootSource({ ref: { tag: 'v1' } })], { url: FLEET, ref: { tag: 'v1' } }],
    ['has the branch that flux-operator syncs', [instance('refs/heads/live')], { url: FLEET, ...on('live') }],
    ["has a usual branch, while the root's is unknown", [], { url: FORK }],
    ['has another branch', [rootSource()], { url: FORK, ...on('tenant') }, FETCHED],
    ['has no branch, which means master', [rootSource()], { url: FLEET, ref: undefined }, FETCHED],
    ['has another branch than flux-operator syncs', [instance('refs/heads/live')], { url: FORK }, FETCHED],
    ["has an unusual branch, while the root's is unknown", [], { url: FORK, ...on('tenant') }, /nothing tells/],
  ])('that %s', async (_, root, spec, reason = undefined) => {
    const other = [gitRepository(NAMESPACE, 'other', spec), applying('apps', './apps', from('GitRepository', 'other'))];
    const folder = await committed({ 'clusters/prod/all.yaml': [...root, ...other], 'apps/a.yaml': configMap('own') });
    await git(folder, 'remote', 'add', 'origin', FORK);
    const build = await buildRepository(folder);
    expect(namesIn(build)).toEqual(reason ? [] : ['own']);
    expect(reasonsIn(build).filter((one) => one.includes('--source'))).toEqual(
      reason ? [expect.stringMatching(reason)] : [],
    );
  });
});

test.each([
  [{ 'apps/.gitignore': '' }, []],
  [{ 'apps/README.md': '', '.sourceignore': '*.md' }, []],
  [{ 'apps/README.md': '', '.sourceignore': '/apps/' }, [expect.stringMatching(/^deny kustomization-path/)]],
])('a folder with only %j', async (files, findings) => {
  expect(await findingsIn({ 'clusters/prod/apps.yaml': applying('apps', './apps'), ...files })).toEqual(findings);
});

test("a path outside the source's sparse checkout is denied", async () => {
  const all = [rootSource({ sparseCheckout: ['clusters'] }), applying('apps', './apps')];
  expect(await findingsIn({ 'clusters/prod/all.yaml': all, 'apps/a.yaml': configMap('a') })).toEqual([
    expect.stringMatching(/^deny kustomization-path .*add it to the source's sparseCheckout/),
  ]);
});

describe('a base in a submodule', () => {
  const DENIED = [expect.stringMatching(/^deny build-input-missing .*recurseSubmodules/)];

  test.each([
    ['recursed', [rootSource({ recurseSubmodules: true })], [], [expect.stringContaining('check it out')]],
    ['of a source that is not in Git', [], [], [expect.stringContaining('check it out')]],
    ['not recursed', [rootSource()], DENIED, []],
  ])('%s, checked out and not', async (_, root, findings, reasons) => {
    const folder = await committed({
      'clusters/prod/all.yaml': [...root, applying('apps', './apps')],
      'apps/kustomization.yaml': { resources: ['../vendor/a.yaml'] },
    });
    await git(folder, 'submodule', '-q', 'add', await committed({ 'a.yaml': configMap('a') }), 'vendor');
    await commitAll(folder);
    expect(await findingsIn(folder)).toEqual(findings);
    expect(reasonsIn(await buildRepository(folder))).toEqual([]);
    await git(folder, 'submodule', '-q', 'deinit', '--force', 'vendor');
    expect(await findingsIn(folder)).toEqual(findings);
    expect(reasonsIn(await buildRepository(folder))).toEqual(reasons);
  });
});

test('a Bucket keeps images, reads only its top .sourceignore, and has the keys with its prefix', async () => {
  const spec = { interval: '1h', bucketName: 'a', endpoint: 'bucket.example', prefix: 'apps/ke' };
  const folder = repositoryWith({
    'apps/kept/kustomization.yaml': { configMapGenerator: [{ name: 'logo', files: ['a.png'] }] },
    'apps/kept/a.png': 'png',
    'apps/kept/.sourceignore': '*.png',
    'apps/kept.yaml': configMap('ignored'),
    'apps/other.yaml': configMap('other'),
    '.sourceignore': 'kept.yaml',
  });
  const all = [
    inFlux('source.toolkit.fluxcd.io/v1', 'Bucket', 'a', spec),
    applying('apps', 'apps', from('Bucket', 'a')),
  ];
  const build = await buildRepository(
    { 'clusters/prod/all.yaml': all },
    { source: [['Bucket/flux-system/a', folder]] },
  );
  expect(namesIn(build)).toEqual([expect.stringMatching(/^logo-/)]);
});

describe('an ArtifactGenerator', () => {
  const FILES = {
    'apps/Web/prod/a.yaml': configMap('web'),
    'apps/Web/prod/test/b.yaml': configMap('test'),
    'apps/shop/prod/a.yaml': configMap('shop'),
    'apps/shop/prod/.sourceignore': 'none',
  };
  const generating = (name, copy, spec) =>
    inFlux('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'all', {
      sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }],
      artifacts: [{ name, copy: copy.map((one) => ({ to: '@artifact/', ...one })) }],
      ...spec,
    });
  const using = (generator, name, path = '.') => ({
    'clusters/prod/all.yaml': [generator, applying('apps', path, from('ExternalArtifact', name))],
    ...FILES,
  });
  const patterned = (name = '{app}-prod') =>
    generating(name, [{ from: '@repo/apps/{app}/prod/**' }], { pathPattern: '@repo/apps/{app}/prod' });

  test.each([
    [[{ from: '@repo/apps/*/prod/*.yaml' }], 'apps', ['shop', 'web']],
    [[{ from: '@repo/apps/Web/**', exclude: ['prod/test/**'] }], 'prod', ['web']],
    [[{ from: '@repo/apps/Web', exclude: ['b.*'] }], 'Web', ['web']],
    [[{ from: '@repo/**', exclude: ['**/Web', 'clusters'] }], '.', ['shop']],
    [[{ from: '@repo/apps/shop/**' }, { from: '@repo/apps/Web/prod/a.yaml', to: '@artifact/prod' }], '.', ['web']],
  ])('copies by %j', async (copy, path, names) => {
    expect(namesIn(await buildRepository(using(generating('made', copy), 'made', path))).sort()).toEqual(names);
  });

  test('with a pathPattern makes an artifact of each folder, named in lower case', async () => {
    expect(namesIn(await buildRepository(using(patterned(), 'web-prod'))).sort()).toEqual(['test', 'web']);
    expect(await findingsIn(using(patterned(), 'shop-prod'))).not.toContainEqual(
      expect.stringContaining('source-missing'),
    );
    expect(reasonsIn(await buildRepository(using(patterned(), 'gone-prod')))).toContainEqual(
      expect.stringContaining('no folder gives gone-prod'),
    );
  });

  test.each([
    [patterned('same'), /apps\/Web\/prod and apps\/shop\/prod both give "same"/],
    [patterned('{ap}'), /gives "{ap}", which is no name/],
    [generating('same', [{ from: '@repo/apps/shp' }]), /write "shop" for "shp"/],
    [generating('same', [{ from: '@repo/apps/**/*.yaml' }]), /nothing is copied by/],
    [
      generating(
        'same',
        ['/prod/a.yaml', '/**'].map((end) => ({ from: `@repo/apps/shop${end}`, to: '@artifact/base' })),
      ),
      /base would be both/,
    ],
  ])('that fails is denied: %#', async (generator, message) => {
    const findings = await findingsIn(using(generator, 'same'));
    expect(findings.filter((one) => one.startsWith('deny source-fails'))).toEqual([expect.stringMatching(message)]);
  });

  test('that merges leaves a change to its files unchecked, and says so under --base', async () => {
    const copy = ['shop', 'Web'].map((app) => ({ from: `@repo/apps/${app}/prod/a.yaml`, strategy: 'Merge' }));
    const folder = await committed(using(generating('made', copy), 'made'));
    writeFiles(folder, { 'apps/shop/prod/a.yaml': configMap('edited') });
    expect(reasonsIn(await checkRepository(folder, { base: 'HEAD' }))).toEqual([
      expect.stringContaining('merges files'),
    ]);
  });

  test("with a pathPattern leads a chart's edit to its release under --base", async () => {
    const copy = [{ from: '@repo/charts/{name}/**' }];
    const generator = generating('chart-{name}', copy, { pathPattern: '@repo/charts/{name}' });
    const chartRef = { kind: 'ExternalArtifact', name: 'chart-web', namespace: NAMESPACE };
    const folder = await committed({
      'clusters/prod/all.yaml': [generator, applying('apps', './apps')],
      'apps/release.yaml': releaseOf({ chartRef }),
      ...chart({}, 'charts/web'),
    });
    writeFiles(folder, { 'charts/web/templates/bad.yaml': '{{ nope }}' });
    const { findings } = await checkRepository(folder, { base: 'HEAD' });
    expect(findings).toMatchObject([{ severity: 'deny', file: 'charts/web/templates/bad.yaml' }]);
  });
});
