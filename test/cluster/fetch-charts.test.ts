import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HelmIndex } from '../../src/builder/fetch/helm-index.js';
import { startChartServer } from '../support/chart-server.js';
import { chart, fromRepository, helmRepository, verdictOn, withRelease } from '../support/charts.js';
import { folderWith } from '../support/check.js';
import { LOGIN, startRegistry } from '../support/registry.js';
import { buildRepository, checkRepository } from '../support/repository.js';

const online = () => ({ offline: false, cacheDir: folderWith({}) });
const wanting = (version, repository) => withRelease(fromRepository(version), {}, helmRepository(repository));

async function versionFor(range, repository, flags = online()) {
  const { releases } = await buildRepository(wanting(range, repository), flags);
  return releases[0].chart?.version;
}

describe('an index', () => {
  let server, index;
  beforeAll(async () => {
    server = await startChartServer();
    for (const version of ['1.0.0', '2.0.0']) await server.publish(chart({ version }));
    index = server.read('index.yaml').toString();
  });
  afterAll(() => server.stop());

  function serving(folder, text) {
    server.serve({ [`${folder}/index.yaml`]: text, [`${folder}/app-1.0.0.tgz`]: server.read('app-1.0.0.tgz') });
    return { url: `${server.url}/${folder}` };
  }

  test('with a stale digest is followed, and what it does not vouch for is fetched each time', async () => {
    const repository = serving('stale', index.replace(/digest: \w+/g, 'digest: ab'));
    const flags = online();
    expect(await versionFor('1.0.0', repository, flags)).toBe('1.0.0');
    server.serve({ 'stale/app-1.0.0.tgz': server.read('app-2.0.0.tgz') });
    expect(await versionFor('1.0.0', repository, flags)).toBe('2.0.0');
    expect(await versionFor('1.0.0', repository, { ...flags, offline: true })).toBe('2.0.0');
  });

  test('that is cut off leaves a version unchecked', async () => {
    const repository = serving('cut', index.slice(0, index.indexOf('version: 2.0.0\n') + 15));
    expect(await verdictOn(wanting('1.0.0', repository), online())).toEqual([
      expect.stringMatching(/^unchecked.*index.yaml is cut off/),
    ]);
  });

  test('is known to be cut off, wherever that is before its last entry ends', () => {
    const seemsWhole = (text) => {
      try {
        return !new HelmIndex(text).isCutOff();
      } catch {
        return false;
      }
    };
    const lengths = [...Array(index.indexOf('\ngenerated')).keys()];
    expect(lengths.filter((length) => seemsWhole(index.slice(0, length)))).toEqual([]);
    expect(seemsWhole(index)).toBe(true);
  });

  test.each([
    ['oci', { urls: ['oci://127.0.0.1:1/app:2.0.0'] }, /names an oci:\/\/ address .* OCI .* @ version/],
    ['no-url', { urls: [] }, /no URL/],
    ['no-name', { name: undefined }, /no version "2.0.0"/],
  ])('whose entry has %s, which Flux cannot use, is denied', async (folder, change, message) => {
    const entry = (version) => ({ apiVersion: 'v2', name: 'app', version, urls: [`app-${version}.tgz`] });
    const app = [{ ...entry('2.0.0'), ...change }, entry('1.0.0')];
    const repository = serving(folder, { apiVersion: 'v1', entries: { app } });
    const [verdict] = await verdictOn(wanting('2.0.0', repository), online());
    expect(verdict).toMatch(/^deny chart-not-found/);
    expect(verdict).toMatch(message);
  });
});

test("a login in a repository's URL is sent, and is in no finding", async ({ onTestFinished }) => {
  const server = await startChartServer({ login: true });
  onTestFinished(() => server.stop());
  await server.publish({ ...chart({ version: '1.0.0' }), 'app/templates/bad.yaml': '{{ nope }}' });
  const as = (password) => wanting('1.0.0', { url: server.url.replace('//', `//${LOGIN.username}:${password}@`) });

  const { findings } = await checkRepository(as(LOGIN.password.replace('-', '%2D')), online());
  expect(findings).toMatchObject([{ severity: 'deny', message: expect.stringContaining('nope') }]);
  expect(JSON.stringify(findings)).not.toContain('sesame');
  const refused = await verdictOn(as('sesame'), online());
  expect(refused).toEqual([expect.stringContaining('it refused the login in its URL')]);
  expect(refused[0]).not.toContain('sesame');
});

test("a range in an OCI repository passes over tags with a v, as Helm's client does", async ({ onTestFinished }) => {
  const registry = await startRegistry();
  onTestFinished(() => registry.stop());
  const repository = { type: 'oci', url: registry.urlOf('charts') };
  await registry.push('charts', chart({ version: 'v1.1.0' }));
  expect(await versionFor('v1.1.0', repository)).toBe('v1.1.0');
  expect(await verdictOn(wanting('1.x', repository), online())).toEqual([
    expect.stringMatching(/^deny chart-not-found: .*write "v1.1.0"/),
  ]);
  await registry.push('charts', chart({ version: '1.0.0' }));
  expect(await versionFor('1.x', repository)).toBe('1.0.0');
});
