import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit } from '../support/changes.js';
import { commitAll, committed, git } from '../support/checkout.js';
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

test.each([
  ['a template', { 'vendor/web/templates/map.yaml': configMap('web', { a: 'b' }) }, 'upgrade'],
  ['a removal', { 'vendor/web/templates/map.yaml': null }, 'upgrade'],
  ['a failure', { 'vendor/web/templates/map.yaml': '{{ fail "no" }}' }, 'unknown'],
])("diff follows %s in a source's folder beside the root", async (_, edits, action) => {
  const root = await committed({ ...FLEET, '.fluxgate.yaml': settings() });
  edit(root, edits);
  const { status, stdout } = await fluxgate(root, 'diff', '--base', 'HEAD', '-o', 'json');
  expect(JSON.parse(stdout).releases).toMatchObject([{ name: 'web', action }]);
  expect(status).toBe(action === 'unknown' ? 1 : 0);
});

test('diff says when the change edits the file, which lies above the root', async () => {
  const root = await committed({ ...FLEET, '.fluxgate.yaml': settings() });
  const diff = async (format) => (await fluxgate(root, 'diff', '--base', 'HEAD', '-o', format)).stdout;
  expect(JSON.parse(await diff('json')).notices).toEqual([]);
  edit(root, { '.fluxgate.yaml': { ...settings(), audit: true } });
  expect(JSON.parse(await diff('json')).notices).toMatchObject([{ type: 'settings', file: '.fluxgate.yaml' }]);
  for (const format of ['text', 'markdown']) expect(await diff(format)).toMatch(/edits .*fluxgate\\?\.yaml/);
});

test('a file that Git ignores is no part of the change', async () => {
  const root = await committed({ 'prod/sync.yaml': applying('flux-system', './prod'), '.gitignore': '.fluxgate.yaml' });
  edit(root, { '.fluxgate.yaml': 'audit: true' });
  const { stdout } = await fluxgate(root, 'diff', '--base', 'HEAD', '-o', 'json');
  expect(JSON.parse(stdout).notices).toEqual([]);
});

test('diff says when the change removes the file', async () => {
  const root = await committed({
    'prod/sync.yaml': applying('flux-system', './prod'),
    '.fluxgate.yaml': 'audit: true',
  });
  edit(root, { '.fluxgate.yaml': null });
  const { stdout } = await fluxgate(root, 'diff', '--base', 'HEAD');
  expect(stdout).toContain('removes .fluxgate.yaml, and both sides are judged without it');
});

test.each([
  [
    'removes its folder',
    { 'test/sync.yaml': null, 'test/map.yaml': null },
    { notices: [{ type: 'entry', file: 'test' }] },
  ],
  ['removes its root', { 'test/sync.yaml': null }, { objects: [{ cluster: 'test', name: 'flux-system' }] }],
  [
    "misspells its root's path",
    { 'test/sync.yaml': applying('flux-system', './tset') },
    { findings: [{ rule: 'kustomization-path', severity: 'deny' }] },
  ],
])('a cluster does not drop out of the check when the change %s', async (_, files, expected) => {
  const root = await committed({
    'prod/sync.yaml': applying('flux-system', './prod'),
    'test/sync.yaml': applying('flux-system', './test'),
    'test/map.yaml': configMap('shop'),
  });
  edit(root, files);
  const { stdout } = await fluxgate(root, 'diff', '--base', 'HEAD', '-o', 'json');
  expect(JSON.parse(stdout)).toMatchObject(expected);
});

test("diff says so in a partial clone, which lacks the base's file", async () => {
  const origin = await committed({ ...FLEET, '.fluxgate.yaml': settings() });
  edit(origin, { '.fluxgate.yaml': { ...settings(), audit: true } });
  await commitAll(origin);
  await git(origin, 'config', 'uploadpack.allowFilter', 'true');
  await git(origin, 'clone', '-q', '--filter=blob:none', `file://${origin}`, 'clone');
  const { stdout } = await fluxgate(join(origin, 'clone'), 'diff', '--base', 'HEAD~', '-o', 'json');
  expect(JSON.parse(stdout).notices).toMatchObject([{ type: 'settings' }]);
});

test('a Kustomization that takes the file for a manifest is denied, with the lines that mend it', async () => {
  const root = await committed({
    'clusters/prod/flux-system/gotk-sync.yaml': applying('flux-system', './'),
    '.github/workflows/ci.yaml': 'on: push',
  });
  const check = async (...args) => JSON.parse((await fluxgate(root, 'check', '--build', '-o', 'json', ...args)).stdout);
  edit(root, { '.fluxgate.yaml': 'build: { failOn: deny }' });
  const [finding, other] = (await check('--base', 'HEAD')).findings;
  expect(finding).toMatchObject({ rule: 'build-file-invalid', severity: 'deny', file: '.fluxgate.yaml', new: true });
  expect(finding.message).toContain('add the line ".fluxgate.yaml" to .sourceignore, and also ".github/", since');
  expect(other).toBeUndefined();

  edit(root, { '.sourceignore': '.github/\n' });
  expect((await check()).findings[0].message).toMatch(/to \.sourceignore$/);
  edit(root, { '.sourceignore': '.fluxgate.yaml\n.github/\n' });
  await commitAll(root);
  expect((await check()).findings).toEqual([]);
});
