import { posix } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { startChartServer } from '../support/chart-server.js';
import { chart, fromChart, releaseOf } from '../support/charts.js';
import { startFlux } from '../support/flux.js';
import { gitRepository } from '../support/objects.js';
import { eventually, mustRun } from '../support/processes.js';
import { program } from '../support/programs.js';
import { LOGIN, startRegistry } from '../support/registry.js';
import { applying, buildRepository, checkRepository } from '../support/repository.js';
import { deployedRows, ENDLESS_ROW, failingRows, published } from './render-rows.js';

// The real controllers install every row from one repository, and fluxgate builds the same commit.

// That of helm-controller 1.5.
const FLAGS = { fluxVersion: '2.8', kubeVersion: '1.34', offline: false };

const [http, privateHttp] = await Promise.all([startChartServer(), startChartServer({ login: true })]);
const [registry, privateRegistry] = await Promise.all([startRegistry(), startRegistry({ login: true })]);
for (const version of ['1.0.0', '1.1.0', '1.2.0-rc.1', '2.0.0']) {
  await Promise.all([http.publish(published(version)), registry.push('charts', published(version))]);
}
await Promise.all([privateHttp.publish(published('1.0.0')), privateRegistry.push('charts', published('1.0.0'))]);
const crane = (...args) => mustRun(program('crane'), args);
const digest = (await crane('digest', `${registry.address}/charts/app:1.1.0`)).trim();
await crane('tag', `${registry.address}/charts/app:1.0.0`, '3.0.0-copy');

const DEPLOYED = deployedRows({ http, privateHttp, registry, privateRegistry, digest, login: LOGIN });
const FAILING = failingRows({ http, registry, digest });

function filesOfRow(row, [ofChart, { name = 'app', ...spec } = {}, ...others]) {
  const folder = `charts/${row}/app`;
  const whole = { install: { disableWait: true }, ...(spec.chartRef ? {} : fromChart({ chart: '~' })), ...spec };
  const objects = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: row } }, releaseOf(whole, name), ...others];
  const placed = objects.map((one) => ({ ...one, metadata: { ...one.metadata, namespace: row } }));
  const text = placed.map((one) => stringify(one, { version: '1.1', aliasDuplicateObjects: false })).join('---\n');
  const ofFolder = Object.entries(ofChart ? chart(ofChart, folder) : {}).map(([path, content]) => [
    posix.normalize(path),
    content,
  ]);
  return { ...Object.fromEntries(ofFolder), [`clusters/prod/${row}.yaml`]: text.replace(/(: "?|- )~/g, `$1${folder}`) };
}

let flux, build, findings;
beforeAll(async () => {
  flux = await startFlux();
  const bootstrap = [
    gitRepository('flux-system', 'flux-system', { url: flux.git.urlOf('fleet') }),
    applying('flux-system', './clusters/prod'),
  ];
  const rows = [...Object.entries(DEPLOYED), ...Object.entries(FAILING).map(([row, [, , ...rest]]) => [row, rest])];
  rows.push(['endless', ENDLESS_ROW]);
  await flux.git.commit('fleet', Object.assign({}, ...rows.map(([row, content]) => filesOfRow(row, content))));
  await flux.plane.api('POST', '/api/v1/namespaces', { metadata: { name: 'flux-system' } });
  for (const object of bootstrap) await flux.objects.apply(object);

  vi.stubEnv('HELM_REPOSITORY_CONFIG', await privateHttp.addToHelm());
  vi.stubEnv('HELM_REGISTRY_CONFIG', privateRegistry.helmConfig);
  const root = (await flux.git.git('fleet', ['rev-parse', '--show-toplevel'])).trim();
  build = await buildRepository(root, FLAGS);
  ({ findings } = await checkRepository(root, FLAGS));
});
afterAll(() => Promise.all([flux, http, privateHttp, registry, privateRegistry].map((server) => server?.stop())));

const releasesIn = (row) => build.releases.filter(({ definition }) => definition.value.metadata.namespace === row);
const denialsIn = (row) =>
  findings.filter(({ severity, namespace }) => severity === 'deny' && namespace === row).map(({ rule }) => rule);

describe('build equals what helm-controller deploys', () => {
  // The inventory lists all that is in `crds/`, applied or not.
  test.each(Object.keys(DEPLOYED).filter((row) => row !== 'not-a-definition'))('%s', async (row) => {
    expect(releasesIn(row)).toHaveLength(row === 'nested' ? 2 : 1);
    for (const { definition, objects, unchecked } of releasesIn(row)) {
      const { status } = await flux.ready(definition.value);
      expect(unchecked).toEqual([]);
      const own = objects.filter(({ rendering }) => rendering.role !== 'hook').map(({ value }) => value);
      const ids = own.map(({ kind, metadata }) => [metadata.namespace ?? '', metadata.name, kind]);
      const listed = status.inventory.entries.map(({ id }) => id.split('_').toSpliced(2, 1));
      expect(ids.sort()).toEqual(listed.sort());
      expect(ids).not.toEqual([]);

      for (const { value } of objects) {
        const [live] = JSON.parse(await flux.plane.kubectl(['get', '-f', '-', '-o', 'json'], value)).items;
        expect(live).toMatchObject(value);
        const exact = ({ data, metadata }) => ({ data, labels: metadata.labels, annotations: metadata.annotations });
        expect(exact(live)).toEqual(exact(value));
      }
    }
    expect(denialsIn(row)).toEqual([]);
  });

  test.each(['hooks', 'test-filters', 'not-a-definition'])('%s: what is outside the inventory too', async (row) => {
    const [{ definition, objects }] = releasesIn(row);
    await flux.ready(definition.value);
    const { items } = await flux.plane.api('GET', `/api/v1/namespaces/${row}/configmaps`);
    expect(objects.map(({ value }) => value.metadata.name).sort()).toEqual(items.map(({ metadata }) => metadata.name));
  });
});

describe('what the controllers fail on is denied, once', () => {
  test.each(Object.entries(FAILING))('%s', async (row, [rule, message]) => {
    await eventually(async () => {
      const live = await flux.objects.get(releasesIn(row)[0].definition.value);
      expect(flux.condition(live, 'Ready')).toMatchObject({ status: 'False', message: expect.stringMatching(message) });
    });
    expect(denialsIn(row)).toEqual([rule]);
  });
});

test('a targetPath keeps the digits of a large integer, and Flux then upgrades without end', async () => {
  const [{ definition, objects }] = releasesIn('endless');
  await flux.untilObject(definition.value, 'applied', Boolean);
  await flux.plane.kubectl([
    'patch',
    'helmrelease/app',
    '-n',
    'endless',
    '--type=merge',
    '-p',
    '{"spec":{"suspend":false}}',
  ]);
  const revisionOf = (live) => Number(/app\.v(\d+)/.exec(flux.condition(live, 'Released')?.message)?.[1]);
  await flux.untilObject(definition.value, 'upgraded twice', (live) => revisionOf(live) > 2);
  const { data } = await flux.plane.api('GET', '/api/v1/namespaces/endless/configmaps/app');
  expect(data).toEqual({ id: '9007199254740993' });
  expect(objects).toMatchObject([{ value: { data } }]);
  expect(findings).toContainEqual(expect.objectContaining({ namespace: 'endless', rule: 'values-unquoted' }));
});
