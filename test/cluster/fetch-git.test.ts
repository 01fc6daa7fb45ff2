import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { fetchSource } from '../../src/builder/fetch/fetch-source.js';
import { CannotCheck } from '../../src/builder/stop.js';
import { Tools } from '../../src/builder/tools.js';
import { startGitServer } from '../support/git-server.js';
import { scratchDir } from '../support/processes.js';

const commits = {};
let server, guarded, tools, home;

beforeAll(async () => {
  tools = new Tools(60_000);
  server = await startGitServer();
  guarded = await startGitServer({ login: 'reader:hunter2' });
  await guarded.commit('app', { which: 'private' });
  for (const tag of ['v1.0.0', 'v1.2.0', 'v1.3.0-rc.1', 'v1.9', 'v2.0.0']) {
    commits[tag] = await server.commit('app', {
      which: tag,
      'apps/a.yaml': 'token: in-the-clear',
      'infra/b.yaml': 'b',
    });
    await server.git('app', ['tag', '-a', '-m', tag, tag]);
  }
  commits.untagged = await server.commit('app', { which: 'untagged' });
  await server.commit('app', { which: 'master' });
  await server.git('app', ['branch', 'master']);
  await server.commit('app', { which: 'pull' });
  await server.git('app', ['update-ref', 'refs/pull/1/head', 'HEAD']);
  await server.commit('app', { which: 'main' });
});
afterAll(() => [tools.close(), server.stop(), guarded.stop()]);
beforeEach(() => {
  home = scratchDir();
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(home.path, 'gitconfig'));
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
});
afterEach(() => [vi.unstubAllEnvs(), home.remove()]);

const fetchGit = (spec, { offline = false } = {}) =>
  fetchSource(
    {
      kind: 'GitRepository',
      metadata: { namespace: 'team', name: 'app' },
      spec: { url: server.urlOf('app'), ...spec },
    },
    { tools, cacheDir: join(home.path, 'cache'), offline },
  );
const which = async (...args) => (await fetchGit(...args)).regular.get('which').read().toString();
async function failure(...args) {
  const error = await fetchGit(...args).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CannotCheck);
  expect(error.message).toMatch(/; pass --source GitRepository\/team\/app=DIR$/);
  return error.message;
}

test.each([
  [undefined, 'master'],
  [{ branch: 'main' }, 'main'],
  [{ branch: 'main', semver: '1.x' }, 'v1.2.0'],
  [{ semver: '>=1.0.0-0 <2.0.0-0' }, 'v1.3.0-rc.1'],
  [{ semver: '*', tag: 'v1.0.0' }, 'v1.0.0'],
  [{ tag: 'v1.0.0', name: 'refs/pull/1/head' }, 'pull'],
  [{ name: 'refs/tags/v1.2.0^{}' }, 'v1.2.0'],
])('the ref %j gives %s', async (ref, expected) => {
  expect(await which({ ref })).toBe(expected);
});

test('a commit wins over the rest, also from a server that hands out only its refs', async () => {
  expect(await which({ ref: { commit: commits.untagged, name: 'refs/heads/main' } })).toBe('untagged');
  expect(await failure({ ref: { commit: 'a'.repeat(40) } })).toContain('it has no commit aaaa');
});

test('among tags of one version, the latest commit wins', async () => {
  for (const [build, year] of Object.entries({ a: 2021, b: 2023, c: 2022 })) {
    await server.commit('builds', { which: build });
    await server.git('builds', ['commit', '--amend', '--no-edit'], { GIT_COMMITTER_DATE: `${year}-01-01T00:00:00Z` });
    await server.git('builds', ['tag', `1.0.0+${build}`]);
  }
  expect(await which({ url: server.urlOf('builds'), ref: { semver: '1.0.0' } })).toBe('b');
});

test('each file names its source', async () => {
  const { regular } = await fetchGit({});
  expect(regular.get('apps/a.yaml')).toMatchObject({ path: 'apps/a.yaml', fetchedFrom: 'GitRepository/team/app' });
});

test('a file that is too large is there and cannot be read, and a submodule is known, also from the cache', async () => {
  const commit = await server.commit('modules', { large: 'a'.repeat(17 * 2 ** 20) });
  await server.git('modules', ['update-index', '--add', '--cacheinfo', `160000,${commit},vendor`]);
  await server.git('modules', ['commit', '-qm', 'Add a submodule']);
  const spec = { url: server.urlOf('modules'), ref: { branch: 'main' } };
  for (const { regular, submodules } of [await fetchGit(spec), await fetchGit(spec)]) {
    expect(() => regular.get('large').read()).toThrow(/large is over 16 MiB.*--source/);
    expect([...submodules]).toEqual(['vendor']);
  }
});

test.each([
  [{ ref: { branch: 'nope' } }, 'it has no refs/heads/nope'],
  [{ ref: { branch: 'ma*' } }, 'it has no refs/heads/ma*'],
  [{ ref: { name: '--tags' } }, 'it has no --tags'],
  [{ ref: { branch: 'a\0b' } }, 'is no name of a ref'],
  [{ ref: { semver: '3.x' } }, 'none of its tags is in the range "3.x"'],
  [{ ref: { semver: 'newest' } }, '"newest" is no version range'],
  [{ ref: { commit: 'abc123' } }, 'no full commit hash'],
  [{ url: 'file:///nowhere' }, 'no https, http or ssh URL'],
  [{ url: undefined }, 'no https, http or ssh URL'],
])('%j cannot be checked', async (spec, reason) => {
  expect(await failure(spec)).toContain(reason);
});

test('a branch is fetched again only when it has moved', async () => {
  const spec = { url: server.urlOf('moving'), ref: { branch: 'main' } };
  await server.commit('moving', { which: 'first' });
  expect(await Promise.all([which(spec), which(spec)])).toEqual(['first', 'first']);
  server.requests.length = 0;
  expect(await which(spec)).toBe('first');
  expect(server.requests).toEqual(['GET']);
  await server.commit('moving', { which: 'second' });
  expect(await which(spec)).toBe('second');
});

test('offline, only a commit that is in the cache is used, and the cache shows no content', async () => {
  await which({ ref: { tag: 'v2.0.0' } });
  server.requests.length = 0;
  const offline = { offline: true };
  expect(await which({ ref: { commit: commits['v2.0.0'] } }, offline)).toBe('v2.0.0');
  expect(await failure({ ref: { tag: 'v2.0.0' } }, offline)).toContain('--offline is set');
  expect(await failure({ ref: { commit: commits['v1.0.0'] } }, offline)).toContain('the cache lacks it');
  expect(server.requests).toEqual([]);

  const folder = join(home.path, 'cache/downloads/results');
  const [entry, ...others] = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
  expect(others).toEqual([]);
  expect(entry + Buffer.from(entry, 'base64')).not.toContain('in-the-clear');
});

test("the user's credential helper logs in, and nothing prompts without one", async () => {
  const spec = { url: guarded.urlOf('app'), ref: { branch: 'main' } };
  const asked = join(home.path, 'asked');
  writeFileSync(join(home.path, 'ask'), `#!/bin/sh\ntouch ${asked}\n`, { mode: 0o755 });
  vi.stubEnv('GIT_ASKPASS', join(home.path, 'ask'));
  expect(await failure(spec)).toContain('it wants a login, and git has none for it');
  expect(existsSync(asked)).toBe(false);

  writeFileSync(join(home.path, 'logins'), guarded.urlOf('').replace('//', '//reader:hunter2@'));
  writeFileSync(join(home.path, 'gitconfig'), `[credential]\nhelper = store --file ${join(home.path, 'logins')}\n`);
  expect(await which(spec)).toBe('private');
});

test('a password in the URL is not repeated', async () => {
  const message = await failure({ url: guarded.urlOf('app').replace('//', '//reader:wrong-one@') });
  expect(message).toContain(`cannot fetch ${guarded.urlOf('app')}: it refused git's login`);
  expect(message).not.toContain('wrong-one');
});

test("in a Git hook, the user's repository is left alone", async () => {
  await server.commit('own', { which: 'own' });
  const gitDir = (await server.git('own', ['rev-parse', '--absolute-git-dir'])).trim();
  const state = () => [readdirSync(gitDir, { recursive: true }), readFileSync(join(gitDir, 'config'), 'utf8')];
  const before = state();
  vi.stubEnv('GIT_DIR', gitDir);
  vi.stubEnv('GIT_INDEX_FILE', join(gitDir, 'index'));
  expect(await which({})).toBe('master');
  expect(state()).toEqual(before);
});

test("ssh is the user's own, and a rewritten URL may still not be a local one", async () => {
  const folder = (await server.git('app', ['rev-parse', '--show-toplevel'])).trim();
  vi.stubEnv('GIT_SSH_VARIANT', 'simple');
  vi.stubEnv('GIT_SSH_COMMAND', `git upload-pack ${folder} #`);
  const url = 'ssh://git@127.0.0.1/app';
  expect(await which({ url })).toBe('master');
  writeFileSync(join(home.path, 'gitconfig'), `[url "file://${folder}"]\ninsteadOf = ${url}\n`);
  expect(await failure({ url })).toContain("transport 'file' not allowed");
});
