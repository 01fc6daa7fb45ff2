import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Tracer } from '../../../src/check/built/locate.js';
import { preflight } from '../../../src/check/built/preflight.js';
import { describeChange } from '../../../src/diff/describe-change.js';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { changed, git } from '../../support/changes.js';
import { startChartServer } from '../../support/chart-server.js';
import {
  chart,
  configMapOf,
  DEPLOYMENT,
  fromChart,
  fromRepository,
  helmRepository,
  releaseOf,
} from '../../support/charts.js';
import { scratchDir } from '../../support/processes.js';
import { secret } from '../../support/references.js';
import { definitionOf } from '../../support/refusals.js';
import { checkRepository, inRepository } from '../../support/repository.js';
import { configMap, deployment, kustomization, object, release, source } from '../../support/small-fleet.js';
import { EDITS, tangledFleet, URL } from '../../support/tangled-fleet.js';

async function repositoryFor(before, after) {
  const [old, fresh] = [before, after].map(tangledFleet);
  const removed = Object.keys(old).filter((path) => !(path in fresh));
  const root = await changed(old, { ...fresh, ...Object.fromEntries(removed.map((path) => [path, null])) });
  await git(root, 'remote', 'add', 'origin', URL);
  return root;
}

/** What `diff` finds. With `isWhole`, every part of both sides is built first. */
function outcomeIn(root, { isWhole }) {
  return inRepository(root, { fluxVersion: '2.9' }, async (own) => {
    const buildWhole = async (...args) => (await own.buildChange(...args)).widen('cluster');
    const workspace = isWhole ? { ...own, buildChange: buildWhole } : own;
    const tracer = new Tracer('');
    const show = ({ change }) => describeChange(change, (spot) => tracer.locate(spot).file);
    const { report, shown } = await preflight({ workspace, policy: defaultPolicy, base: 'HEAD', onlyNew: true, show });
    expect(report.failures).toEqual([]);
    return { findings: report.findings, summary: report.summary, ...shown[0] };
  });
}

/** Gives the outcome, once it has proved equal to that of the whole. */
async function compared(before, after) {
  const root = await repositoryFor(before, after);
  const { summary, ...partial } = await outcomeIn(root, { isWhole: false });
  const whole = await outcomeIn(root, { isWhole: true });
  expect({ ...partial, summary: whole.summary }).toEqual(whole);
  return { ...partial, summary };
}

// The edits whose finding needs a part that they do not touch.
const BREAKS = {
  'a key goes': 'key-missing',
  'a key that is not there': 'key-missing',
  'a mounted ConfigMap goes': 'reference-missing',
  'a value that names nothing': 'reference-missing',
  'a Gateway that is not there': 'reference-missing',
  'a grant goes': 'grant-missing',
  'a route without a grant': 'grant-missing',
  'a mount goes': 'claim-unused',
  'a claim that nothing mounts': 'claim-unused',
  'a label goes': 'selector-matches-nothing',
  'a selector of nothing': 'selector-matches-nothing',
  'replicas against an autoscaler': 'replicas-autoscaled',
  'a port goes': 'port-missing',
  "a listener's host": 'listener-missing',
  "a route's host": 'listener-missing',
};

describe('the findings, the plan and the objects are those of building both sides whole', () => {
  test.each(EDITS)('for %s', async (edit) => {
    // These edits are within another one.
    const isNested = /release name|nothing makes|bad value/.test(edit);
    const given = isNested ? ['a Kustomization comes', "a generator's file"] : [];
    const { releases, objects, findings } = await compared([], [...given, edit]);
    const isSilent = edit === 'a file that nothing reads';
    // Any commit upgrades one release.
    expect(releases.length - 1 + objects.length + findings.length > 0).toBe(!isSilent);
    if (edit in BREAKS) expect(findings.map(({ rule }) => rule)).toEqual([BREAKS[edit]]);
  });

  const some = (maxLength) => fc.uniqueArray(fc.constantFrom(...EDITS), { minLength: 1, maxLength });
  const seed = Number(process.env.REACH_SEED ?? 1);
  const numRuns = Number(process.env.REACH_RUNS ?? 8);
  test.each(fc.sample(fc.tuple(some(5), some(3)), { seed, numRuns }))('from %j, turning %j', async (before, turned) => {
    await compared(before, [
      ...before.filter((edit) => !turned.includes(edit)),
      ...turned.filter((edit) => !before.includes(edit)),
    ]);
  });
});

test('a release that the change cannot reach is not rendered, also where a commit upgrades it', async () => {
  const { summary, releases } = await outcomeIn(await repositoryFor([], ['a selector']), { isWhole: false });
  expect(releases.map(({ name, action }) => `${action} ${name}`)).toEqual(['upgrade tracking', 'upgrade web']);
  // The other is the one whose chart renders a release.
  expect(summary.releases).toBe(2);
});

test('an edit that takes no name, key, port or label away builds none of its users', async () => {
  const summaryOf = async (edit) => (await outcomeIn(await repositoryFor([], [edit]), { isWhole: false })).summary;
  const { kustomizations, releases } = await summaryOf('a file that nothing reads');
  expect(await summaryOf('a label comes')).toMatchObject({ kustomizations: kustomizations + 1, releases });
});

test('a chart that is not rendered is not fetched', async () => {
  const [charts, cache] = [await startChartServer(), scratchDir()];
  onTestFinished(() => [charts.stop(), cache.remove()]);
  for (const version of ['1.0.0', '2.0.0']) await charts.publish(chart({ version }));
  const files = (replicaCount) => ({
    'clusters/prod/all.yaml': [helmRepository({ url: charts.url }), kustomization('basket'), kustomization('search')],
    'basket/release.yaml': releaseOf({ ...fromRepository('1.0.0'), values: { replicaCount } }, 'basket'),
    'search/release.yaml': releaseOf(fromRepository('2.0.0'), 'search'),
  });
  const flags = { base: 'HEAD', offline: false, cacheDir: cache.path };
  const { summary } = await checkRepository(await changed(files(1), files(2)), flags);
  expect(summary).toMatchObject({ kustomizations: 2, releases: 1 });
  expect(charts.requests).toEqual(['/index.yaml', '/app-1.0.0.tgz']);
});

test('an old fault is a warning where the change touches it, and is left out elsewhere', async () => {
  const faulty = (name) => configMap(name, { port: 80 });
  const root = await changed(
    {
      'clusters/prod/all.yaml': ['touched', 'untouched', 'absent'].map((name) => kustomization(name)),
      'touched/old.yaml': faulty('old'),
      'untouched/old.yaml': faulty('far'),
    },
    { 'touched/new.yaml': faulty('new') },
  );
  const { findings } = await checkRepository(root, { base: 'HEAD' });
  expect(findings.map((finding) => [finding.name, finding.severity, finding.new])).toEqual([
    ['new', 'deny', true],
    ['old', 'warn', false],
  ]);
});

test("a Kustomization that only mentions a changed name, or a generator's artifact, is not built", async () => {
  const copy = [{ from: '@repo/search/**', to: '@artifact/' }];
  const sources = [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }];
  const spec = { sources, artifacts: [{ name: 'search', copy }] };
  const generator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'parts', { spec });
  const files = (currency) => ({
    'clusters/prod/all.yaml': [generator, kustomization('basket'), kustomization('search')],
    'basket/all.yaml': deployment('basket', { env: [{ name: 'CURRENCY', value: currency }] }),
    'search/all.yaml': [deployment('search', { args: ['basket'] }), releaseOf(fromRepository('1.0.0'), 'search')],
  });
  const { summary } = await checkRepository(await changed(files('CHF'), files('EUR')), { base: 'HEAD' });
  expect(summary.kustomizations).toBe(2);
});

test('a chart that is named like an API group is rendered for its definition, and no other', async () => {
  const bringing = (name, files) => ({
    [`${name}/release.yaml`]: releaseOf(fromChart({ chart: `./charts/${name}` }), name),
    ...chart({ values: {}, templates: {}, files }, `charts/${name}`),
  });
  const { spec, ...type } = definitionOf('Widget', { type: 'object', properties: { size: { type: 'integer' } } });
  const group = 'gateway.example.com';
  const definition = { ...type, metadata: { name: `widgets.${group}` }, spec: { ...spec, group } };
  const files = (size) => ({
    'clusters/prod/all.yaml': ['edge-gateway', 'search', 'basket'].map((name) => kustomization(name)),
    ...bringing('edge-gateway', { 'crds/widget.yaml': definition }),
    ...bringing('search', { 'crds/thing.yaml': definitionOf('Thing', { type: 'object' }) }),
    'basket/widget.yaml': object(`${group}/v1`, 'Widget', 'one', { spec: { size } }),
  });
  const { summary } = await checkRepository(await changed(files(1), files(2)), { base: 'HEAD' });
  expect(summary.releases).toBe(1);
});

test('where no name tells who defines a kind, only a chart that has its group is rendered', async () => {
  const [charts, cache] = [await startChartServer(), scratchDir()];
  onTestFinished(() => [charts.stop(), cache.remove()]);
  const { spec, ...type } = definitionOf('Widget', { type: 'object', properties: { size: { type: 'integer' } } });
  const ofGroup = (group) => ({ ...type, metadata: { name: `widgets.${group}` }, spec: { ...spec, group } });
  await charts.publish(chart({ version: '1.0.0', files: { 'crds/a.yaml': ofGroup('toys.example.com') } }));
  await charts.publish(chart({ version: '2.0.0', files: { 'crds/a.yaml': ofGroup('other.example.com') } }));
  await charts.publish(chart({ version: '3.0.0' }));
  const files = (group, size) => ({
    'clusters/prod/all.yaml': ['sources', 'releases', 'basket'].map((name) => kustomization(name)),
    'sources/all.yaml': helmRepository({ url: charts.url }),
    'releases/all.yaml': [1, 2, 3].map((major) => releaseOf(fromRepository(`${major}.0.0`), `r${major}`)),
    'basket/widget.yaml': object(`${group}/v1`, 'Widget', 'one', { spec: { size } }),
  });
  const flags = { base: 'HEAD', offline: false, cacheDir: cache.path };
  const checked = async (group, size) => checkRepository(await changed(files(group, 1), files(group, size)), flags);
  expect((await checked('unknown.example.com', 2)).summary.releases).toBe(0);
  expect((await checked('toys.example.com', 2)).summary.releases).toBe(1);
  expect((await checked('toys.example.com', 'big')).findings).toMatchObject([{ rule: 'field-invalid', new: true }]);
});

test('an untouched release is listed as unchecked where it keeps the change from being judged', async () => {
  const files = (host, ...secrets) => ({
    'clusters/prod/all.yaml': ['releases', 'basket'].map((name) => kustomization(name)),
    'releases/all.yaml': ['mail', 'search'].flatMap((name) => [
      source(name),
      release(name, { values: { login: `of-${name}` } }),
    ]),
    'basket/all.yaml': [configMap('proxy', { host }), ...secrets],
  });
  const gapsOf = async (before, after) => {
    const { unchecked } = await checkRepository(await changed(before, after), { base: 'HEAD' });
    return unchecked.filter(({ kind }) => kind === 'HelmRelease').map(({ name }) => name);
  };
  expect(await gapsOf(files('a'), files('b'))).toEqual([]);
  expect(await gapsOf(files('a'), files('mail-smtp.default.svc'))).toEqual(['mail']);
  expect(await gapsOf(files('a', secret('of-search')), files('a'))).toEqual(['search']);
});

test.each([
  ['off on both sides', false, false, 1],
  ['switched on', false, true, 2],
  ['switched off', true, false, 2],
])('a feature that asks for an API is %s: other charts are rendered only if it counts', async (_, was, is, renders) => {
  const asking = `{{ if and .Values.isOn (.Capabilities.APIVersions.Has "example.com/v1") }}\n${configMapOf(['a: b'])}{{ end }}`;
  const files = (isOn, replicaCount) => ({
    'clusters/prod/all.yaml': [
      releaseOf({ values: { isOn, replicaCount } }),
      releaseOf(fromChart({ chart: './search' }), 'search'),
    ],
    ...chart({ templates: { 'deployment.yaml': DEPLOYMENT, 'asking.yaml': asking } }),
    ...chart({ templates: {}, files: { 'crds/thing.yaml': definitionOf('Thing', { type: 'object' }) } }, 'search'),
  });
  const { summary, objects } = await outcomeIn(await changed(files(was, 1), files(is, 2)), { isWhole: false });
  expect(summary.releases).toBe(renders);
  expect(objects.some(({ kind }) => kind === 'ConfigMap')).toBe(was !== is);
});

describe('an ArtifactGenerator', () => {
  const generating = (folder) => [
    {
      apiVersion: 'source.extensions.fluxcd.io/v1beta1',
      kind: 'ArtifactGenerator',
      metadata: { name: 'parts', namespace: 'flux-system' },
      spec: {
        sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }],
        artifacts: [{ name: 'apps', copy: [{ from: `@repo/${folder}/**`, to: `@artifact/${folder}/` }] }],
      },
    },
  ];
  const applier = (path) => kustomization('apps', { path, sourceRef: { kind: 'ExternalArtifact', name: 'apps' } });
  const FOLDERS = { 'prod/map.yaml': configMap('prod'), 'test/map.yaml': configMap('test') };

  test("gives each cluster its own artifact, under the other's name too", async () => {
    const clusters = ['prod', 'test'].map((name) => [
      `clusters/${name}/all.yaml`,
      [...generating(name), applier(name)],
    ]);
    const files = { ...FOLDERS, ...Object.fromEntries(clusters) };
    const { summary } = await checkRepository(files, { entries: ['clusters/prod', 'clusters/test'] });
    expect(summary).toMatchObject({ denied: 0, kustomizations: 4 });
  });

  test('that copies something else touches what is built from it', async () => {
    const copying = (folder) => ({ ...FOLDERS, 'clusters/prod/all.yaml': [...generating(folder), applier('prod')] });
    const { findings } = await checkRepository(await changed(copying('prod'), copying('test')), { base: 'HEAD' });
    expect(findings).toMatchObject([{ rule: 'kustomization-path', severity: 'deny' }]);
  });
});
