import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../src/engine/policy/default.js';
import { preflight } from '../../src/check/built/preflight.js';
import { changed, edit } from '../support/changes.js';
import { chart, RELEASE_FILE, releaseOf } from '../support/charts.js';
import { CLI } from '../support/fluxgate.js';
import { run } from '../support/processes.js';
import { CACHE_DIR, ENTRY, inRepository } from '../support/repository.js';
import { APPS_FILE, configMap, kustomization, object, release, source } from '../support/small-fleet.js';

const fluxgate = (cwd, ...args) =>
  run(process.execPath, [CLI, ...args, '--offline', '--flux-version=2.9', `--cache-dir=${CACHE_DIR}`], {
    cwd,
    env: { ...process.env, FORCE_COLOR: '', NO_COLOR: '1' },
  });
const lastLineOf = ({ stdout }) => stdout.trimEnd().split('\n').at(-1);
const sealed = (name, text = 'a') =>
  object('v1', 'Secret', name, { stringData: { key: `ENC[AES256_GCM,data:${text},type:str]` }, sops: { mac: 'a' } });
const remote = (name, tag = '1.0.0') => [
  { ...source(name), spec: { ...source(name).spec, ref: { tag } } },
  release(name),
];
const widget = (size) => object('example.com/v1', 'Widget', 'widget', { spec: { size } });

// One Kustomization with an old warning and each kind of gap.
const FLEET = {
  ...chart(),
  [APPS_FILE]: [
    kustomization('apps', {
      decryption: { provider: 'sops' },
      postBuild: { substituteFrom: [{ kind: 'Secret', name: 'outside', optional: true }] },
    }),
    kustomization('archive'),
  ],
  'archive/map.yaml': configMap('archived'),
  'apps/web.yaml': releaseOf({ values: { colour: 'blue' } }),
  'apps/map.yaml': configMap('map'),
  'apps/host.yaml': configMap('host', { host: 'a.${DOMAIN}' }),
  'apps/one.yaml': remote('one'),
  'apps/two.yaml': remote('two'),
  'apps/secrets.yaml': [sealed('one'), sealed('two')],
  'apps/widget.yaml': widget(1),
};

describe.each([['check', '--build'], ['diff']])('%s with --base', (...command) => {
  const judge = async (edits, level) =>
    fluxgate(await changed(FLEET, edits), ...command, ENTRY, '--base=HEAD', '--exclude=archive/', `--fail-on=${level}`);

  test('passes a sound change beside old warnings and gaps', async () => {
    const values = { colour: 'blue', replicaCount: 2 };
    const edits = { 'apps/map.yaml': configMap('map', { a: 'b' }), 'apps/web.yaml': releaseOf({ values }) };
    const result = await judge(edits, 'unchecked');
    expect(result.stdout).not.toMatch(/unchecked|skipped/);
    expect(result.status).toBe(0);
    expect(lastLineOf(result)).toMatch(
      command[0] === 'check' ? /0 denied, (\d) warnings? \(\1 old\)\.$/ : /0 warnings\.$/,
    );
  });

  test('fails on a new warning', async () => {
    const edits = { 'apps/web.yaml': releaseOf({ values: { colour: 'blue', shape: 'round' } }) };
    expect([(await judge(edits, 'deny')).status, (await judge(edits, 'warn')).status]).toEqual([0, 1]);
  });

  test.each([
    ['1 HelmRelease', { 'apps/one.yaml': remote('one', '2.0.0') }],
    ['1 Secret', { 'apps/secrets.yaml': [sealed('one', 'b'), sealed('two')] }],
    ['1 API group', { 'apps/widget.yaml': widget(2) }],
    ['1 Kustomization', { 'apps/host.yaml': configMap('host', { host: 'b.${DOMAIN}' }) }],
    ['1 Kustomization', { 'archive/map.yaml': configMap('archived', {}) }],
  ])('fails where the change touches %s that is unchecked', async (what, edits) => {
    const result = await judge(edits, 'unchecked');
    expect([result.status, lastLineOf(result).split('Left unchecked: ')[1]]).toEqual([1, `${what}.`]);
  });

  test('an entry that fails on both sides fails the job, and the file is named', async () => {
    const root = await changed({ ...FLEET, 'clusters/helmfile.yaml': 'helmDefaults: {wait: true}\n' }, { 'a.md': '' });
    const { status, stdout, stderr } = await fluxgate(root, ...command, 'clusters', '--base=HEAD');
    expect(status).toBe(1);
    expect(stderr).toMatch(/the entry clusters builds on neither side.*helmfile.yaml/);
    expect(stdout).toMatch(/helmfile.yaml:\d+:\d+: deny.*1 denied.*Left unchecked: 1 Kustomization/s);
  });

  test('one that holds no manifest on either side is no pass', async () => {
    const root = await changed(
      { ...FLEET, 'docs/a.md': 'a', 'last/map.yaml': configMap('map', {}), 'last/a.md': 'a' },
      { 'last/map.yaml': null },
    );
    const { status, stderr } = await fluxgate(root, ...command, 'docs', '--base=HEAD');
    expect([status, stderr]).toEqual([2, expect.stringContaining('nothing to check: Flux finds no object in docs')]);
    expect((await fluxgate(root, ...command, 'last', '--base=HEAD')).status).toBe(0);
    expect((await fluxgate(root, ...command, 'docs', ENTRY, '--base=HEAD')).status).toBe(0);
  });

  test('one that cannot be built on either could not be checked', async () => {
    const list = { 'clusters/prod/kustomization.yaml': { transformers: ['https://plugins.invalid/a.yaml'] } };
    const { status, stderr } = await fluxgate(await changed(list, { 'a.md': '' }), ...command, ENTRY, '--base=HEAD');
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/the entry clusters\/prod builds on neither side.*plugin/),
    ]);
  });
});

test('gaps are grouped by cause, and --verbose and JSON have each', async () => {
  const root = await changed(FLEET, {});
  const check = (...flags) => fluxgate(root, 'check', '--build', ENTRY, ...flags);
  const gapsIn = ({ stdout }) => stdout.split('\n').filter((line) => line.startsWith('unchecked: '));
  const plain = await check();
  expect(gapsIn(plain)).toEqual([
    expect.stringMatching(/^unchecked: 2 HelmReleases \(default\/one, default\/two\): .*run without --offline/),
    expect.stringMatching(/^unchecked: Kustomization flux-system\/apps: some variables are unknown/),
    expect.stringMatching(/^unchecked: 2 Secrets \(default\/one, default\/two\).*SOPS.*--with/),
    expect.stringMatching(/^unchecked: API group example.com: no schema for Widget/),
  ]);
  expect(lastLineOf(plain)).toMatch(/Left unchecked: .*2 HelmReleases.*1 API group\.$/);
  const { unchecked } = JSON.parse((await check('-o', 'json')).stdout);
  expect(unchecked).toHaveLength(6);
  const each = gapsIn(await check('--verbose'));
  expect(each).toHaveLength(6);
  for (const { name, reason } of unchecked) expect(each).toContainEqual(expect.stringContaining(`${name}: ${reason}`));
});

test('a rule that fails counts only on what the change edits', async () => {
  const check = () => {
    throw new Error('a bug');
  };
  const policy = { ...defaultPolicy, rules: [{ id: 'broken', severity: 'warn', kinds: ['HelmRelease'], check }] };
  const root = await changed(FLEET, { 'apps/map.yaml': configMap('map', {}) });
  const failures = async () =>
    (await inRepository(root, {}, (workspace) => preflight({ workspace, policy, base: 'HEAD' }))).report.failures;
  expect(await failures()).toEqual([]);
  edit(root, { [RELEASE_FILE]: releaseOf({}, 'added'), 'apps/web.yaml': releaseOf() });
  expect(await failures()).toHaveLength(2);
});
