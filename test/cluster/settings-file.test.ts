import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { committed } from '../support/checkout.js';
import { CLI } from '../support/fluxgate.js';
import { run } from '../support/processes.js';
import { applying, CACHE_DIR } from '../support/repository.js';
import { configMap, release } from '../support/small-fleet.js';

const fluxgate = (cwd, ...args) =>
  run(process.execPath, [CLI, ...args, '--offline', '--cache-dir', CACHE_DIR], { cwd });
async function check(cwd, ...args) {
  const { status, stdout, stderr } = await fluxgate(cwd, 'check', '--build', '-o', 'json', ...args);
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  return { status, ...report, found: report.findings.map(({ severity, rule }) => `${severity} ${rule}`) };
}

const sourceRef = { kind: 'GitRepository', name: 'charts', namespace: 'flux-system' };
const chart = { spec: { chart: './web', sourceRef, reconcileStrategy: 'Revision' } };
const FLEET = {
  'kubernetes/clusters/prod/apps.yaml': [
    applying('apps', './apps', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'outside' }] } }),
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata: { name: 'charts', namespace: 'flux-system' },
      spec: { interval: '1m', url: 'https://git.invalid/charts', ref: { branch: 'main' } },
    },
  ],
  'kubernetes/apps/all.yaml': [configMap('shop', { zone: '${ZONE}' }), release('web', { chartRef: undefined, chart })],
  'vendor/web/Chart.yaml': { apiVersion: 'v2', name: 'web', version: '1.0.0', kubeVersion: '>=1.33.0-0' },
  'vendor/web/templates/map.yaml': configMap('web'),
  'ci/outside.yaml': configMap('outside', { ZONE: 'north' }, { namespace: 'flux-system' }),
};
const settings = (more = {}) => ({
  build: {
    root: 'kubernetes',
    entries: ['kubernetes/clusters/prod'],
    kubeVersion: '1.34',
    fluxVersion: '2.9',
    with: ['ci/outside.yaml'],
    sources: { 'GitRepository/flux-system/charts': 'vendor' },
    ...more,
  },
});

test('check, build and diff take every key, from any folder', async () => {
  const root = await committed({ ...FLEET, '.fluxgate.yaml': settings() });
  const below = join(root, 'ci');
  expect(await check(below)).toMatchObject({ status: 0, found: [], summary: { releases: 1 } });
  expect((await fluxgate(below, 'build')).stdout).toContain('zone: north');
  expect(await check('/', join(root, 'kubernetes/clusters/prod'))).toMatchObject({ summary: { releases: 1 } });

  writeFileSync(join(root, 'kubernetes/apps/more.yaml'), JSON.stringify(configMap('more', { zone: '${ZONE}-2' })));
  expect(await fluxgate(below, 'diff', '--base', 'HEAD')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('more'),
  });
});

test('a flag wins over its key, and --policy over the policy', async () => {
  const file = { ...settings({ kubeVersion: '1.31' }), rules: { 'chart-kube-version': 'warn' } };
  const root = await committed({ ...FLEET, '.fluxgate.yaml': file, 'empty.yaml': '' });
  expect(await check(root)).toMatchObject({ status: 0, found: ['warn chart-kube-version'] });
  expect(await check(root, '--policy', 'empty.yaml')).toMatchObject({ status: 1, found: ['deny chart-kube-version'] });
  expect(await check(root, '--kube-version', '1.34')).toMatchObject({ status: 0, found: [] });
  expect((await check(root, '--source', 'GitRepository/flux-system/charts=ci')).found).toEqual([
    'deny chart-not-found',
  ]);
  expect((await check(root, '--source', 'Bucket/other/one=ci')).found).toEqual(['warn chart-kube-version']);
});

test('exclusions start at the file, and not at the root', async () => {
  const exclude = ['/kubernetes/apps/'];
  const root = await committed({ ...FLEET, '.fluxgate.yaml': settings({ kubeVersion: '1.31', exclude }) });
  expect(await check(join(root, 'ci'))).toMatchObject({ found: [], summary: { releases: 0 } });
});
