import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/fluxgate.js';
import { startGitServer } from '../support/git-server.js';
import { run } from '../support/processes.js';
import { applying, ENTRY, repositoryWith } from '../support/repository.js';
import { fetchingFrom, loginsFor, runnerWith, sourceOf, startRecorder, WAYS } from '../support/runner-logins.js';

const build = (cwd, env, ...flags) => run(process.execPath, [CLI, 'build', ENTRY, ...flags], { cwd, env });
const fromGit = (url, ref) => [
  sourceOf('GitRepository', 'other', { url, ref }),
  applying('other', './', { sourceRef: { kind: 'GitRepository', name: 'other' } }),
];

test.each(Object.keys(loginsFor('')))('a login in %s is sent, but not under --no-logins', async (place) => {
  const server = await startRecorder();
  const login = loginsFor(server.host)[place];
  const [root, env] = [repositoryWith(fetchingFrom(server.host)), runnerWith(login)];
  await build(root, env);
  expect(server.take()).toEqual({ asked: WAYS, withLogin: login.ways });
  const { status, stderr } = await build(root, env, '--no-logins');
  expect(server.take()).toEqual({ asked: WAYS, withLogin: [] });
  expect([status, stderr]).toEqual([0, expect.stringContaining('unchecked')]);
});

test.each([
  ['a source', { 'clusters/prod/a.yaml': fromGit('ssh://git@127.0.0.1/a', { branch: 'main' }) }],
  [
    'a remote base',
    { 'clusters/prod/a.yaml': applying('a', './a'), 'a/kustomization.yaml': 'resources: [git@127.0.0.1:a/b]' },
  ],
])('ssh, which has the keys and the agent, is not started for %s', async (_, files) => {
  const env = runnerWith({ files: { 'bin/ssh': '#!/bin/sh\ntouch "$0.ran"; exit 255\n' } });
  const [root, hasRun] = [repositoryWith(files), () => existsSync(join(env.HOME, 'bin/ssh.ran'))];
  expect(await build(root, env, '--no-logins')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('unchecked'),
  });
  expect(hasRun()).toBe(false);
  await build(root, env);
  expect(hasRun()).toBe(true);
});

test('what is public is still fetched, and what a login has fetched does not come out of the cache', async () => {
  const [open, closed] = [await startGitServer(), await startGitServer({ login: 'runner:runner-secret' })];
  onTestFinished(() => [open, closed].forEach((server) => server.stop()));
  const named = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' } });
  await open.commit('a.git', { 'a.yaml': named('public-base'), 'kustomization.yaml': 'resources: [a.yaml]' });
  const commit = await closed.commit('a', { 'a.yaml': named('private-source') });
  const root = repositoryWith({
    'clusters/prod/a.yaml': [...fromGit(closed.urlOf('a'), { commit }), applying('a', './a')],
    'a/kustomization.yaml': `resources: ['${open.urlOf('a.git')}?ref=main']`,
  });
  const env = runnerWith(loginsFor('').netrc);
  expect((await build(root, env)).stdout).toContain('private-source');
  const { stdout } = await build(root, env, '--no-logins');
  expect(stdout).toContain('public-base');
  expect(stdout).not.toContain('private-source');
});
