import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parsePolicyFile } from '../../../src/engine/policy/parse.js';
import { watchPolicy } from '../../../src/engine/policy/watch.js';
import { folderWith, releaseText, runFluxgate } from '../../support/check.js';

const DENIED = releaseText('  dependsOn: [{ name: basket }]\n');
const LENIENT = 'rules: { depends-on-self: warn }\n';

const workTree = (settings, files = {}) =>
  folderWith({ '.git/HEAD': '', '.fluxgate.yaml': settings, 'apps/basket.yaml': DENIED, ...files });
const check = (cwd, ...args) => runFluxgate(['check', ...args], { cwd, input: DENIED });

describe('plain check', () => {
  test('finds the file from any folder, and for standard input', () => {
    const root = workTree(LENIENT);
    const elsewhere = folderWith({ 'rendered.yaml': DENIED });
    expect(check(workTree(''), 'apps').status).toBe(1);
    expect(check(root, 'apps').status).toBe(0);
    expect(check(join(root, 'apps'), 'basket.yaml').status).toBe(0);
    expect(check(elsewhere, join(root, 'apps')).status).toBe(0);
    expect(check(root, elsewhere).status).toBe(0);
    expect(check(root, '-').status).toBe(0);
  });

  test('finds it in an export without Git, and not beyond the work tree', () => {
    const files = { '.fluxgate.yaml': LENIENT, 'apps/a.yaml': DENIED, 'other/.git/HEAD': '', 'other/a.yaml': DENIED };
    const root = folderWith(files);
    expect(check(join(root, 'apps'), '.').status).toBe(0);
    expect(check(root, 'other').status).toBe(1);
  });

  test('refuses paths of two repositories with settings', () => {
    const { status, stderr } = check(workTree(LENIENT), 'apps', workTree(''));
    expect([status, stderr]).toEqual([2, expect.stringContaining('name one repository at a time')]);
  });

  test('lets a flag win over its key, and --policy over the policy alone', () => {
    const root = workTree(`${LENIENT}build: { failOn: warn }`, { 'none.yaml': 'rules: { depends-on-self: off }' });
    expect(check(root, 'apps').status).toBe(1);
    expect(check(root, 'apps', '--fail-on', 'deny').status).toBe(0);
    expect(check(root, 'apps', '--policy', 'none.yaml').status).toBe(0);
    const other = workTree('build: { failOn: warn }', { 'lenient.yaml': LENIENT });
    expect(check(other, 'apps', '--policy', 'lenient.yaml').status).toBe(1);
  });

  test('starts exclusions at the file', () => {
    const root = workTree('build: { exclude: [/apps/basket.yaml] }');
    const link = join(folderWith({}), 'link');
    symlinkSync(root, link);
    expect(check(join(root, 'apps'), '.').status).toBe(0);
    expect(check(root, join(link, 'apps')).status).toBe(0);
    expect(check(root, 'apps', '--exclude', 'other').status).toBe(1);
  });

  test('does not need the paths of a build', () => {
    const root = workTree(`${LENIENT}build: { with: [fetched.yaml], kubeVersion: '1.34' }`);
    expect(check(root, 'apps')).toMatchObject({ status: 0, stderr: '' });
  });
});

describe('a mistake', () => {
  const OUT = 'write a path that starts at this file and stays in the work tree';

  test.each([
    ['build:\n  kubeVerison: "1.34"', '2:3: build.kubeVerison: unknown key; write "kubeVersion"'],
    ['build:\n  fail-on: warn', '2:3: build.fail-on: unknown key; write "failOn"'],
    ['biuld: {}', '1:1: biuld: unknown key; write "build"'],
    ['failOn: warn', '1:1: failOn: unknown key; write "failOn" under "build"'],
    ['build:\n  rules: {}', '2:3: build.rules: unknown key; write "rules" at the top level'],
    ['build:\n  kubeconfig: a', '2:3: build.kubeconfig: a file of the repository cannot name a kubeconfig'],
    ['build:\n  failOn: warning', '2:3: build.failOn: write deny, warn or unchecked'],
    ['build:\n  kubeVersion: latest', "2:3: build.kubeVersion: write a version such as '1.34'"],
    ['build:\n  fluxVersion: 1.34', "2:3: build.fluxVersion: write a version such as '2.8'"],
    ['build:\n  entries: clusters', '2:3: build.entries: write a list'],
    ['build:\n  sources:\n    apps: a', '3:5: build.sources.apps: write KIND/NAMESPACE/NAME'],
    ['build:\n  root: /etc', `2:3: build.root: ${OUT}`],
    ['build:\n  with:\n    - a/../../b.yaml', `3:7: build.with[0]: ${OUT}`],
  ])('in %j has its line', (text, expected) => {
    expect(() => parsePolicyFile(text, '.fluxgate.yaml')).toThrow(`.fluxgate.yaml:${expected}`);
  });

  test.each([['check', 'apps'], ['check', '--build'], ['build'], ['diff', '--base', 'HEAD']])(
    'is exit 2 of %s %s',
    (...args) => {
      const { status, stderr } = runFluxgate(args, { cwd: workTree('build:\n  entires: []') });
      expect(stderr).toBe('fluxgate: .fluxgate.yaml:2:3: build.entires: unknown key; write "entries"\n');
      expect(status).toBe(2);
    },
  );

  test.each([
    ['with: [link/a.yaml]', 'build.with[0]: cannot read link/a.yaml: it leads out of the work tree'],
    ['entries: [link]', 'build.entries[0]: cannot read link: it leads out of the work tree'],
    ['root: link', 'build.root: cannot read link: it leads out of the work tree'],
    ['sources: { Bucket/a/b: link }', 'cannot read link: it leads out of the work tree'],
    ['sources: { Bucket/a/b: .git }', 'cannot read .git: it leads out of the work tree'],
    ['with: [apps]', 'cannot read apps: it is not a file'],
    ['entries: [gone]', 'cannot read gone: no such file or directory'],
  ])('in the path of %s has its line', (setting, expected) => {
    const root = workTree(`build:\n  ${setting}`);
    symlinkSync(folderWith({ 'a.yaml': 'kind: ConfigMap' }), join(root, 'link'));
    const { status, stderr } = check(root, '--build');
    expect(stderr).toContain('.fluxgate.yaml:2:');
    expect([status, stderr]).toEqual([2, expect.stringContaining(expected)]);
  });

  test('is a file that links out of the work tree, of which nothing is shown', () => {
    const root = folderWith({ '.git/HEAD': '', 'a.yaml': DENIED });
    symlinkSync(join(folderWith({ private: 'hunter2: 1' }), 'private'), join(root, '.fluxgate.yaml'));
    const stderr = 'fluxgate: cannot read .fluxgate.yaml: it leads out of the work tree\n';
    expect(check(root, 'a.yaml')).toMatchObject({ status: 2, stderr });
  });

  test.each([
    [{ '.fluxgate.yml': LENIENT }, 'rename it to .fluxgate.yaml'],
    [{ '.fluxgate.yaml': '#'.repeat(2 ** 20 + 1) }, 'larger than 1 MiB'],
  ])('is a file that would not be read whole (%#)', (files, expected) => {
    const { status, stderr } = check(folderWith({ '.git/HEAD': '', ...files }), '.');
    expect([status, stderr]).toEqual([2, expect.stringContaining(expected)]);
  });
});

test('a version without quotes is read as it is written', () => {
  const { build } = parsePolicyFile('build: { kubeVersion: 1.30, fluxVersion: 2.10 }', 'file');
  expect(build).toEqual({ kubeVersion: '1.30', fluxVersion: '2.10' });
});

test('the webhook and the proxy load the same file, where none of its paths exists', async () => {
  const text = 'audit: true\nbuild: { root: gone, with: [gone.yaml], kubeVersion: 1.3, sources: { Bucket/a/b: c } }';
  const watch = await watchPolicy(join(folderWith({ 'policy.yaml': text }), 'policy.yaml'), {});
  watch.stop();
  expect(watch.current().audit).toBe(true);
});
