import { expect, onTestFinished, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { startChartServer } from '../../support/chart-server.js';
import { chart, fromRepository, helmRepository, releaseOf } from '../../support/charts.js';
import { scratchDir } from '../../support/processes.js';
import { checkRepository } from '../../support/repository.js';
import { APPS_FILE, configMap, kustomization } from '../../support/small-fleet.js';

const outside = (name, spec) => kustomization(name, { sourceRef: { kind: 'Bucket', name: 'outside' }, ...spec });
const BUCKET = {
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind: 'Bucket',
  metadata: { name: 'outside', namespace: 'flux-system' },
  spec: { interval: '10m', bucketName: 'apps', endpoint: 'storage.invalid' },
};
const BEFORE = { [APPS_FILE]: [BUCKET, outside('one'), outside('two')] };

async function warnings(before, edits, flags) {
  const { findings } = await checkRepository(await changed(before, edits), { base: 'HEAD', offline: false, ...flags });
  return findings
    .filter(({ rule }) => rule === 'change-unchecked')
    .map(({ severity, name, message }) => `${severity} ${name}: ${message}`);
}

test('warns of the Kustomization that is edited, and not of the one beside it', async () => {
  const edits = { [APPS_FILE]: [BUCKET, outside('one', { path: './other' }), outside('two')] };
  expect(await warnings(BEFORE, edits)).toEqual([
    expect.stringMatching(
      /^warn one: this Kustomization cannot be built.*pass --source Bucket\/flux-system\/outside=DIR$/,
    ),
  ]);
  expect(await warnings(BEFORE, edits, { offline: true })).toEqual([]);
});

test('says one reason once', async () => {
  const edits = { [APPS_FILE]: [BUCKET, outside('one', { prune: false }), outside('two', { prune: false })] };
  expect(await warnings(BEFORE, edits)).toEqual([expect.stringMatching(/^warn one: .*\(also for flux-system\/two\)$/)]);
});

test('warns of a release whose chart cannot be fetched, and not of one that is rendered', async () => {
  const [charts, cache] = [await startChartServer(), scratchDir()];
  onTestFinished(() => [charts.stop(), cache.remove()]);
  await charts.publish(chart());
  const files = (url, replicaCount) => ({
    [APPS_FILE]: [helmRepository({ url }), releaseOf({ ...fromRepository('1.0.0'), values: { replicaCount } })],
  });
  const flags = { cacheDir: cache.path };
  expect(await warnings(files(charts.url, 1), files(charts.url, 2), flags)).toEqual([]);
  expect(await warnings(files(charts.url, 1), files(`${charts.url}/gone`, 1), flags)).toEqual([
    expect.stringMatching(/^warn basket: this HelmRelease cannot be built.*cannot fetch/),
  ]);
});

test('warns of an edit within a Kustomization that fails on both sides', async () => {
  const before = {
    [APPS_FILE]: kustomization('apps'),
    'apps/kustomization.yaml': { resources: ['map.yaml', 'gone.yaml'] },
    'apps/map.yaml': configMap('map'),
  };
  expect(await warnings(before, { 'apps/map.yaml': configMap('map', { size: 1 }) })).toEqual([
    expect.stringMatching(/^warn apps: .*failed before the change too: .*gone.yaml/),
  ]);
  expect(await warnings(before, { 'README.md': 'Text' })).toEqual([]);
});

test('is silent about what a repair only brings to light', async () => {
  const before = { [APPS_FILE]: [BUCKET, kustomization('apps', { path: './ap' })], 'apps/one.yaml': outside('one') };
  const repair = { [APPS_FILE]: [BUCKET, kustomization('apps')] };
  expect(await warnings(before, repair)).toEqual([]);
  expect(await warnings(before, { ...repair, 'apps/one.yaml': outside('one', { prune: false }) })).toHaveLength(1);
});

test('warns of one in another cluster only where its own files change', async () => {
  const before = {
    [APPS_FILE]: kustomization('apps', { kubeConfig: { secretRef: { name: 'spoke' } } }),
    'apps/far.yaml': kustomization('far'),
    'far/map.yaml': configMap('map'),
  };
  expect(await warnings(before, { 'README.md': 'Text' })).toEqual([]);
  expect(await warnings(before, { 'far/map.yaml': configMap('map', {}) })).toEqual([
    expect.stringMatching(/^warn far: .*another cluster/),
  ]);
});

test('is silent about a path that is excluded', async () => {
  const before = { [APPS_FILE]: kustomization('apps'), 'apps/map.yaml': configMap('map') };
  expect(await warnings(before, { 'apps/map.yaml': configMap('map', {}) }, { exclude: ['apps/'] })).toEqual([]);
});
