import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { folderWith } from '../../support/check.js';
import { committed, git } from '../../support/checkout.js';
import { CLI } from '../../support/fluxgate.js';
import { configMap } from '../../support/objects.js';
import { run } from '../../support/processes.js';
import { program } from '../../support/programs.js';
import { applying, CACHE_DIR, repositoryWith } from '../../support/repository.js';

const settings = (name, data = { a: 'b' }) => configMap('flux-system', name, data);
const FLEET = {
  'clusters/prod/flux-system/gotk-sync.yaml': applying('flux-system', './clusters/prod'),
  'clusters/prod/apps.yaml': applying('apps', './apps'),
  'apps/a.yaml': settings('a'),
};

const fluxgate = (cwd, args, env) =>
  run(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...process.env, XDG_CACHE_HOME: CACHE_DIR, FORCE_COLOR: '', ...env },
  });
const check = async (cwd, ...args) => {
  const { status, stdout, stderr } = await fluxgate(cwd, ['check', '--build', '--offline', '-o', 'json', ...args]);
  return { status, stderr, ...JSON.parse(stdout || '{}') };
};

/** A PATH whose kustomize runs these lines of shell for a build. */
function withKustomize(lines) {
  const real = program('kustomize');
  const folder = folderWith({
    kustomize: `#!/bin/sh\n[ "$1" = version ] && exec ${real} version\n${lines}\nexec ${real} "$@"\n`,
  });
  chmodSync(join(folder, 'kustomize'), 0o755);
  return { PATH: [folder, process.env.PATH].join(delimiter) };
}

describe('entries', () => {
  test("are found by bootstrap's root and by a FluxInstance", async () => {
    const instance = {
      apiVersion: 'fluxcd.controlplane.io/v1',
      kind: 'FluxInstance',
      spec: { sync: { path: 'clusters/edge' } },
    };
    const root = repositoryWith({ ...FLEET, 'setup/flux.yaml': instance, 'clusters/edge/stray.yaml': 'a: 1' });
    expect(await check(root)).toMatchObject({
      status: 1,
      findings: [{ cluster: 'clusters/edge' }],
      summary: { kustomizations: 2, objects: 3, releases: 0 },
    });
  });

  test('outside Git, say where their root is', async () => {
    expect(await check(folderWith({}), join(repositoryWith(FLEET), 'clusters/prod'))).toMatchObject({
      status: 0,
      summary: { kustomizations: 2 },
    });
  });

  test.each([
    [['clusters/absent'], /cannot read the entry clusters\/absent/],
    [['apps/a.yaml'], /is a file; name a folder/],
    [['--root', 'apps'], /found no entry in apps: name a cluster's folder/],
    [['clusters/prod', '--root', 'apps'], /is outside apps; name its repository with --root/],
    [['--base', 'main'], /--base needs git/],
    [['--source', 'apps=.'], /Write KIND\/NAMESPACE\/NAME=DIR/],
    [['--with', 'absent.yaml'], /cannot read --with absent.yaml/],
    [['--flux-version', '1.34'], /such as 2.8/],
  ])('%j is exit 2, with the remedy', async (args, message) => {
    expect(await check(repositoryWith(FLEET), ...args)).toEqual({ status: 2, stderr: expect.stringMatching(message) });
  });

  test('so is a cluster elsewhere under --offline', async () => {
    // No resolver takes a name this long, so nothing could leave the machine.
    const clusters = [{ name: 'a', cluster: { server: `https://${'a'.repeat(70)}.test` } }];
    const config = { 'current-context': 'a', contexts: [{ name: 'a', context: { cluster: 'a' } }], clusters };
    const { status, stderr } = await check(repositoryWith({ ...FLEET, config }), '--kubeconfig', 'config');
    expect([status, stderr]).toEqual([2, expect.stringContaining('--offline forbids')]);
  });

  test('so is a missing kustomize', async () => {
    const { status, stderr } = await fluxgate(repositoryWith(FLEET), ['check', '--build'], { PATH: folderWith({}) });
    expect([status, stderr]).toEqual([2, expect.stringContaining('needs kustomize on PATH; install')]);
  });
});

test('--base denies only new faults, wherever the old ones moved, and touches neither work tree nor index', async () => {
  const old = applying('old', './absent');
  const root = await committed({ ...FLEET, 'clusters/prod/more.yaml': old });
  writeFileSync(join(root, 'clusters/prod/more.yaml'), `# moved\n${JSON.stringify(old)}\n`);
  const index = statSync(join(root, '.git/index')).mtimeMs;
  expect(await check(root, '--base', 'HEAD')).toMatchObject({
    status: 0,
    findings: [{ severity: 'warn', name: 'old' }],
  });
  expect((await check(root, '--base', 'HEAD', '--fail-on', 'warn')).status).toBe(0);
  expect(statSync(join(root, '.git/index')).mtimeMs).toBe(index);
  expect(await git(root, 'status', '--porcelain')).toBe(' M clusters/prod/more.yaml\n');

  writeFileSync(join(root, 'apps/stray.yaml'), 'a: 1');
  expect(await check(root, '--base', 'HEAD')).toMatchObject({ status: 1, summary: { denied: 1, warnings: 1 } });
  expect(await check(root, '--base', 'origin/main')).toEqual({
    status: 2,
    stderr: expect.stringContaining('fetch-depth: 0'),
  });
});

test('a file that Git ignores is not in the build', async () => {
  const root = await committed({ ...FLEET, '.gitignore': '*.local.yaml', 'apps/values.local.yaml': 'a: 1' });
  expect(await check(root)).toMatchObject({ status: 0, findings: [] });
});

test('--exclude leaves a path out and says so, which --fail-on unchecked counts', async () => {
  const root = repositoryWith({ ...FLEET, 'apps/stray.yaml': 'a: 1' });
  expect(await check(root, '--exclude', 'apps/**')).toMatchObject({
    status: 0,
    findings: [],
    unchecked: [
      { cluster: 'clusters/prod', kind: 'Kustomization', name: 'apps', reason: expect.stringContaining('--exclude') },
    ],
  });
  expect((await check(root, '--exclude', './apps', '--fail-on', 'unchecked')).status).toBe(1);
});

describe('build', () => {
  test('prints the finished objects, or those of one Kustomization', async () => {
    const root = repositoryWith({ ...FLEET, 'apps/a.yaml': settings('a', { flag: 'on' }) });
    const all = await fluxgate(root, ['build']);
    expect(parseAllDocuments(all.stdout, { version: '1.1' }).at(-1).toJS().data).toEqual({ flag: 'on' });
    const one = await fluxgate(root, ['build', '--only', 'Kustomization/flux-system/apps', '-o', 'json']);
    expect(JSON.parse(one.stdout)).toMatchObject({
      kind: 'List',
      items: [{ metadata: { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } } }],
    });
    expect((await fluxgate(root, ['build', '--only', 'Kustomization/flux-system/aps'])).stderr).toContain(
      'did you mean',
    );
  });

  test('says on standard error what is missing from its output', async () => {
    const { status, stdout, stderr } = await fluxgate(repositoryWith({ ...FLEET, 'apps/stray.yaml': 'a: 1' }), [
      'build',
    ]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('apps/stray.yaml:1: deny')]);
    expect(parseAllDocuments(stdout)).toHaveLength(2);
  });
});

describe("a stranger's repository", () => {
  test("shows no Secret's data in any output, and leaves none in the cache", async () => {
    const SECRET = 'hunter2-of-the-shop';
    const root = repositoryWith({
      ...FLEET,
      'clusters/prod/apps.yaml': applying('apps', './apps', {
        postBuild: { substituteFrom: [{ kind: 'Secret', name: 'vars' }] },
      }),
      'clusters/prod/secret.yaml': {
        ...settings('vars'),
        kind: 'Secret',
        data: undefined,
        stringData: { WORD: SECRET },
        metadata: { name: 'vars', namespace: 'flux-system' },
      },
      'apps/kustomization.yaml': {
        namespace: 'flux-system',
        resources: ['a.yaml'],
        secretGenerator: [{ name: 'made', literals: [`a=${SECRET}`] }],
      },
      'apps/a.yaml': [
        settings('a', { url: 'db://${WORD}@host', loud: '${WORD^^}' }),
        applying('child', './${WORD}'),
        applying('other', '.', { sourceRef: { kind: 'Bucket', name: '${WORD}' } }),
      ],
    });
    const cache = folderWith({});
    let shown = '';
    for (const args of [['build'], ['check', '--build'], ['check', '--build', '-o', 'sarif']]) {
      const { stdout, stderr } = await fluxgate(root, [...args, '--cache-dir', cache]);
      shown += stdout + stderr;
    }
    const entries = readdirSync(join(cache, 'results')).map((name) =>
      readFileSync(join(cache, 'results', name), 'latin1'),
    );
    expect(entries).not.toEqual([]);
    expect(shown).toContain('db://***@host');
    expect(shown).toContain('*** does not exist');
    for (const form of [SECRET, SECRET.toUpperCase(), btoa(SECRET)])
      expect(shown + entries.join('')).not.toContain(form);
  });

  test('reads nothing outside its root', async () => {
    const outside = join(repositoryWith({ 'patch.yaml': settings('a', { leaked: 'yes' }) }), 'patch.yaml');
    const plugin = { apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 'p' }, Path: outside };
    const root = repositoryWith({
      'clusters/prod/all.yaml': ['link', 'file', 'inline', 'edited'].map((name) => applying(name, `./${name}`)),
      'a.yaml': settings('a'),
      'link/kustomization.yaml': { resources: ['link.yaml'] },
      'file/kustomization.yaml': { resources: ['../a.yaml'], transformers: ['plugin.yaml'] },
      'file/plugin.yaml': plugin,
      'inline/kustomization.yaml': { resources: ['../a.yaml'], transformers: [JSON.stringify(plugin)] },
      'edited/kustomization.yaml': { resources: ['../a.yaml'], transformers: ['plugins'] },
      'edited/plugins/kustomization.yaml': { resources: ['p.yaml'], patches: [{ patch: JSON.stringify(plugin) }] },
      'edited/plugins/p.yaml': { ...plugin, Path: undefined },
    });
    symlinkSync(outside, join(root, 'link/link.yaml'));
    const { findings, unchecked } = await check(root, 'clusters/prod');
    expect(findings).toMatchObject([{ message: expect.stringContaining('symbolic link') }]);
    expect(unchecked.map(({ name }) => name).sort()).toEqual(['edited', 'file', 'inline']);
  });

  test('runs no plugin of its own, while a built-in one works', async () => {
    const annotations = { 'config.kubernetes.io/function': 'exec:\n  path: ./plugin.sh' };
    const mark = join(folderWith({}), 'ran');
    const root = repositoryWith({
      'clusters/prod/all.yaml': [applying('apps', './apps'), applying('fine', './fine')],
      'apps/kustomization.yaml': { generators: ['plugin.yaml'] },
      'apps/plugin.yaml': {
        apiVersion: 'example.com/v1',
        kind: 'Plugin',
        metadata: { name: 'p', annotations },
        files: ['plugin.sh'],
      },
      'apps/plugin.sh': `#!/bin/sh\ntouch ${mark}`,
      'fine/kustomization.yaml': { resources: ['a.yaml'], transformers: ['plugin.yaml'] },
      'fine/a.yaml': settings('a'),
      'fine/plugin.yaml': {
        apiVersion: 'builtin',
        kind: 'PatchTransformer',
        metadata: { name: 'p' },
        path: 'patch.yaml',
      },
      'fine/patch.yaml': settings('a', { patched: 'by a plugin' }),
    });
    chmodSync(join(root, 'apps/plugin.sh'), 0o755);
    const { stdout, stderr } = await fluxgate(root, ['build', 'clusters/prod']);
    expect(stderr).toContain("only kustomize's built-in plugins");
    expect(stdout).toContain('by a plugin');
    expect(existsSync(mark)).toBe(false);
  });

  test('opens no connection under --offline, and fetches a remote file without it', async () => {
    let requests = 0;
    const server = createServer((_, response) =>
      response.end(JSON.stringify(settings(`remote-${++requests && 'file'}`))),
    ).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}/a.yaml`;
    const root = repositoryWith({ ...FLEET, 'apps/kustomization.yaml': { resources: ['a.yaml', url] } });
    expect(await check(root)).toMatchObject({
      status: 0,
      unchecked: [{ name: 'apps', reason: expect.stringContaining('--offline') }],
    });
    expect(requests).toBe(0);
    expect((await fluxgate(root, ['build'])).stdout).toContain('remote-file');
  });
});

describe('kustomize', () => {
  const inOwnCache = () => ['check', '--build', '-o', 'json', '--cache-dir', folderWith({})];

  test('runs again only for what changed', async () => {
    const log = join(folderWith({ log: '' }), 'log');
    const env = withKustomize(`basename "$4" >> ${log}`);
    const root = repositoryWith(FLEET);
    const args = inOwnCache();
    const built = async () => {
      writeFileSync(log, '');
      expect((await fluxgate(root, args, env)).status).toBe(0);
      return [...new Set(readFileSync(log, 'utf8').split('\n').filter(Boolean))];
    };
    expect(await built()).toEqual(['prod', 'apps']);
    expect(await built()).toEqual([]);
    writeFileSync(join(root, 'apps/a.yaml'), JSON.stringify(settings('b')));
    expect(await built()).toEqual(['apps']);
  });

  test.each([
    ['hangs', 'sleep 600', /ran for over 5 s; raise --tool-timeout/],
    ['prints without end', 'yes', /printed over 64 MiB/],
  ])('that %s leaves its Kustomization unchecked, and the status is 2', async (_, command, reason) => {
    const env = withKustomize(`case "$4" in */apps) ${command};; esac`);
    const { status, stdout } = await fluxgate(repositoryWith(FLEET), [...inOwnCache(), '--tool-timeout', '5s'], env);
    expect([status, JSON.parse(stdout).unchecked]).toMatchObject([
      2,
      [{ name: 'apps', reason: expect.stringMatching(reason) }],
    ]);
  });

  test('runs under a limit on memory', async () => {
    const log = join(folderWith({}), 'log');
    await fluxgate(repositoryWith(FLEET), inOwnCache(), withKustomize(`ulimit -d > ${log}`));
    expect(Number(readFileSync(log, 'utf8'))).toBe(2 * 1024 * 1024);
  });
});
