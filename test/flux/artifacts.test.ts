import { mkdirSync, symlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Parser } from 'tar';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Checkout } from '../../src/builder/checkout/checkout.js';
import { Known } from '../../src/builder/cluster/known.js';
import { fetchSource } from '../../src/builder/fetch/fetch-source.js';
import { Sources } from '../../src/builder/sources.js';
import { DoesNotBuild } from '../../src/builder/stop.js';
import { Tools } from '../../src/builder/tools.js';
import { idOf } from '../../src/model/object-id.js';
import { startChartServer } from '../support/chart-server.js';
import { chart, fromRepository, helmRepository, withRelease } from '../support/charts.js';
import { folderWith } from '../support/check.js';
import { git } from '../support/checkout.js';
import { startFlux } from '../support/flux.js';
import { gitRepository } from '../support/objects.js';
import { LOGIN, startRegistry } from '../support/registry.js';
import { buildRepository } from '../support/repository.js';
import { object } from '../support/small-fleet.js';

// source-controller judges what fluxgate takes an artifact to hold, and which chart it takes.

const FAILS = 'fails';
const tools = new Tools(60_000);
let flux;
beforeAll(async () => {
  flux = await startFlux();
});
afterAll(() => Promise.all([flux?.stop(), tools.close()]));

/** Undefined where Flux makes none. */
async function artifactBy(source) {
  await flux.objects.apply(source);
  const isSettled = (live) => live.status?.artifact || flux.condition(live, 'Ready')?.status === 'False';
  return (await flux.untilObject(source, 'settled', isSettled)).status.artifact;
}

describe('a GitRepository', () => {
  const FILES = { 'apps/a.yaml': 'a', 'apps-old/b.yaml': 'b', 'docs/deep/c.md': 'c', 'top.yaml': 'd' };

  async function pathsByFlux(source) {
    const artifact = await artifactBy(source);
    if (!artifact) return FAILS;
    const paths = [];
    const parser = new Parser();
    parser.on('entry', (entry) => {
      paths.push(entry.path);
      entry.resume();
    });
    parser.end(Buffer.from(await (await fetch(artifact.url)).arrayBuffer()));
    // Unpacking makes the folders above a file. A submodule's `.git` file is of no use to a build.
    const all = new Set(paths.filter((path) => !path.endsWith('/.git')).map((path) => path.replace(/\/$/, '')));
    for (const path of all) all.add(posix.dirname(path));
    return [...all].sort();
  }

  /** Without a `checkout`, the source is fetched. */
  async function pathsByFluxgate(source, others, checkout) {
    const fetch = (value) => fetchSource(value, { tools, cacheDir: folderWith({}), offline: false });
    const root = checkout ? idOf(source) : { kind: 'GitRepository', namespace: 'other', name: 'other' };
    const sources = new Sources({ checkout, remoteUrls: [], given: new Map(), fetch }, root);
    const known = new Known({ outside: [source, ...others], live: [] });
    const artifact = await sources.artifactOf(idOf(source), known).catch((error) => error);
    if (artifact instanceof DoesNotBuild) return FAILS;
    if (artifact instanceof Error) throw artifact;
    const below = (path) => [path, ...artifact.list(path).flatMap((name) => below(posix.join(path, name)))];
    return below('.').sort();
  }

  const including = (paths) => ({ include: [{ repository: { name: 'other' }, ...paths }] });

  test.each([
    ['folders of ignored files and of links', {}, { 'held/.gitignore': '', 'img/deep/a.png': '', '.github/a/b': '' }],
    ['rules on files', { ignore: '*.md\n/apps/*' }],
    ['rules on folders', { ignore: 'deep/\n/apps' }],
    ['a rule that ends in two stars', { ignore: 'docs/**\napps/**/' }],
    ['rules that go-git cannot match', { ignore: '/**\ndocs/**.md\n**/**' }],
    ['two stars before a name that comes twice', { ignore: '**/deep/c.md' }, { 'deep/more/deep/c.md': '' }],
    ['a file brought back', { ignore: '/*\n!/docs/deep/c.md' }],
    ['a sparse checkout', { sparseCheckout: ['./apps', 'docs/deep/', 'top.yaml'] }, { '.sourceignore': '*.md' }],
    ['one of a missing folder', { sparseCheckout: ['apps', 'billing'] }, {}, FAILS],
    ["one of a name's start", { sparseCheckout: ['app'] }, {}, FAILS],
    ['one with a leading slash', { sparseCheckout: ['/apps'] }, {}, FAILS],
    ['submodules', { recurseSubmodules: true }],
    ['submodules in a sparse checkout', { recurseSubmodules: true, sparseCheckout: ['apps', 'vendor'] }],
    ['an include with an empty folder', including({ toPath: 'new/place' })],
    ['an include of a file', including({ fromPath: 'base/map.yaml', toPath: 'top.yaml' })],
    ['an include of a missing path', including({ fromPath: 'bas' }), {}, FAILS],
    ['an include of a folder onto a file', including({ toPath: 'top.yaml' }), {}, FAILS],
    ['an include below a file', including({ toPath: 'top.yaml/new' }), {}, FAILS],
    ['an include onto a folder', including({ toPath: 'apps' }), {}, FAILS],
  ])('with %s', async (_, spec, files = {}, outcome = undefined) => {
    const namespace = await flux.plane.namespace();
    const other = await flux.repository(namespace, 'other', { 'base/map.yaml': 'a', 'held/.gitignore': '' });
    await flux.git.commit(namespace, { ...FILES, ...files });
    const folder = (await flux.git.git(namespace, ['rev-parse', '--show-toplevel'])).trim();
    await git(folder, 'submodule', '-q', 'add', other.spec.url, 'vendor/other');
    mkdirSync(join(folder, 'linked'));
    symlinkSync('../top.yaml', join(folder, 'linked/top.yaml'));
    await flux.git.commit(namespace, {});
    const source = gitRepository(namespace, 'fleet', { url: flux.git.urlOf(namespace), ...spec });

    const real = await pathsByFlux(source);
    expect(real).toEqual(outcome ?? expect.arrayContaining(['.']));
    const checkout = await (await Checkout.open(folder, tools)).current();
    expect(await pathsByFluxgate(source, [other], checkout)).toEqual(real);
    // A fetch leaves submodules unknown.
    if (!spec.recurseSubmodules) expect(await pathsByFluxgate(source, [other])).toEqual(real);
  });
});

describe('a HelmChart', () => {
  let server, registry;
  beforeAll(async () => {
    [server, registry] = await Promise.all([startChartServer({ login: true }), startRegistry()]);
    await server.publish(chart({ version: '1.0.0' }));
    for (const version of ['1.0.0', 'v1.1.0', 'v2.0.0']) await registry.push('charts', chart({ version }));
  });
  afterAll(() => Promise.all([server?.stop(), registry?.stop()]));

  async function expectBothToTake(expected, version, repository) {
    const namespace = await flux.plane.namespace();
    const source = helmRepository(repository, 'charts', { namespace });
    await (repository.type ? flux.objects.apply(source) : artifactBy(source));
    const spec = { interval: '1h', chart: 'app', version, sourceRef: { kind: 'HelmRepository', name: 'charts' } };
    const real = await artifactBy(object(source.apiVersion, 'HelmChart', 'app', { spec }, { namespace }));

    const files = withRelease(fromRepository(version), {}, helmRepository(repository));
    const [release] = (await buildRepository(files, { offline: false, cacheDir: folderWith({}) })).releases;
    const ours = release.state === 'failed' ? FAILS : release.chart?.version;
    expect([real?.revision ?? FAILS, ours]).toEqual([expected, expected]);
  }

  test.each([
    ['a stale digest', () => ({ digest: 'ab' }), '1.0.0'],
    ['an oci address', () => ({ urls: [`${registry.urlOf('charts/app')}:1.0.0`] }), FAILS],
    ['no address', () => ({ urls: [] }), FAILS],
    ['no name', () => ({ name: undefined }), FAILS],
  ])('behind a login in the URL, of an entry with %s', async (name, change, expected) => {
    const folder = name.replaceAll(' ', '-');
    const entry = { apiVersion: 'v2', name: 'app', version: '1.0.0', urls: ['../app-1.0.0.tgz'], ...change() };
    const index = { apiVersion: 'v1', entries: { app: [entry] }, generated: '2025-01-01T00:00:00Z' };
    server.serve({ [`${folder}/index.yaml`]: index });
    const url = `${server.url.replace('//', `//${LOGIN.username}:${LOGIN.password}@`)}/${folder}`;
    await expectBothToTake(expected, '1.0.0', { url });
  });

  test.each([
    ['1.x', '1.0.0'],
    ['2.x', FAILS],
    ['v2.0.0', 'v2.0.0'],
  ])('of %s among OCI tags with a v', async (version, expected) => {
    await expectBothToTake(expected, version, { type: 'oci', insecure: true, url: registry.urlOf('charts') });
  });
});
