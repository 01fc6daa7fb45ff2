import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startFlux } from '../support/flux.js';
import { installChart } from '../support/installation.js';
import { chartTemplate, configMap, helmChart, helmRelease } from '../support/objects.js';
import { ociRepository, PIN, pinState, untilPinning } from '../support/pinned.js';
import { eventually } from '../support/processes.js';
import { startRegistry } from '../support/registry.js';

let flux, installation, registry;
beforeAll(async () => {
  flux = await startFlux();
  registry = await startRegistry();
  installation = await installChart(flux.plane);
  await installation.startReplica();
  await untilPinning(flux.plane);
});
afterAll(async () => {
  await installation?.stop();
  await registry?.stop();
  await flux?.stop();
});

/** A chart that shows one value, and fails without it. */
const chart = (version, value) => ({
  'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version },
  'app/templates/configmap.yaml': [
    'apiVersion: v1',
    'kind: ConfigMap',
    'metadata:',
    '  name: {{ .Release.Name }}',
    'data:',
    `  out: {{ ${value} | quote }}`,
    '  version: {{ regexReplaceAll "[+].*" .Chart.Version "" | quote }}',
  ].join('\n'),
});
const required = (key) => `required "${key} is required" .Values.${key}`;
const FIRST = chart('1.0.0', required('message'));
const SECOND = chart('2.0.0', required('greeting'));

const values = (namespace, text) => configMap(namespace, 'values', { 'values.yaml': text });
const release = (namespace, spec) =>
  helmRelease(namespace, 'app', { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }], ...spec }, PIN);
const byReference = (namespace, kind) => release(namespace, { chart: undefined, chartRef: { kind, name: 'app' } });

/** A release whose chart is in the repository that applies it and its values. */
function inOneRepository(namespace) {
  const app = release(namespace, { chart: chartTemplate({ sourceRef: { kind: 'GitRepository', name: 'fleet' } }) });
  const commit = (files, text) => ({
    ...files,
    'deploy/release.yaml': app,
    'deploy/values.yaml': values(namespace, text),
  });
  return { app, commit };
}

function ociSource(namespace, ref) {
  const layerSelector = { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' };
  return ociRepository(namespace, { url: `${registry.urlOf(namespace)}/app`, insecure: true, layerSelector, ref });
}

/** The release runs this, and holds its values again. */
async function expectRunning(app, data) {
  await eventually(async () => expect(await flux.deployed(app)).toEqual(data));
  await flux.ready(app);
  await flux.untilObject(app, 'pinned to its chart', (live) => {
    const state = pinState(live);
    return state.chart && !state.arriving;
  });
}

async function expectOneUpgradeWithBoth(app) {
  await flux.expectSettled(app, 2, { version: '2.0.0', out: 'two' });
  expect((await flux.revisions(app)).map(({ chart, values }) => [chart, values])).toEqual([
    ['1.0.0', { message: 'one' }],
    ['2.0.0', { greeting: 'two' }],
  ]);
  expect(await flux.objects.eventsOf(app, 'UpgradeFailed')).toEqual([]);
}

async function expectHeldBack(app, data) {
  await eventually(async () => expect(await flux.objects.eventsOf(app, 'ValuesHeldBack')).not.toEqual([]));
  await flux.reconcile(app);
  expect(await flux.deployed(app)).toEqual(data);
}

describe.concurrent('one commit that moves a chart and its values deploys both', () => {
  const inRegistry = {
    'an OCIRepository': (namespace, version) => ({
      'source.yaml': ociSource(namespace, { tag: version }),
      'release.yaml': byReference(namespace, 'OCIRepository'),
    }),
    'a HelmChart': (namespace, version) => ({
      'repository.yaml': {
        apiVersion: 'source.toolkit.fluxcd.io/v1',
        kind: 'HelmRepository',
        metadata: { namespace, name: 'charts' },
        spec: { type: 'oci', insecure: true, url: registry.urlOf(namespace) },
      },
      'source.yaml': helmChart(namespace, 'app', {
        chart: 'app',
        version,
        reconcileStrategy: 'ChartVersion',
        sourceRef: { kind: 'HelmRepository', name: 'charts' },
      }),
      'release.yaml': byReference(namespace, 'HelmChart'),
    }),
  };

  test.for(Object.keys(inRegistry))('by chartRef to %s', async (kind) => {
    const namespace = await flux.plane.namespace();
    for (const files of [FIRST, SECOND]) await registry.push(namespace, files);
    const commit = (version, text) => ({
      ...inRegistry[kind](namespace, version),
      'values.yaml': values(namespace, text),
    });
    const app = release(namespace);
    const fleet = await flux.fleet(namespace, commit('1.0.0', 'message: one'));
    await expectRunning(app, { version: '1.0.0', out: 'one' });

    await fleet.push(commit('2.0.0', 'greeting: two'));
    await expectRunning(app, { version: '2.0.0', out: 'two' });
    await expectOneUpgradeWithBoth(app);

    await fleet.push(commit('2.0.0', 'greeting: three'));
    await expectHeldBack(app, { version: '2.0.0', out: 'two' });
    await flux.expectNoDrift(fleet);
  });

  test.for([
    ['that needs the values', SECOND],
    ['that deploys without them', chart('2.0.0', '.Values.greeting')],
  ])('by Chart.yaml in Git, for a chart %s', async ([, second]) => {
    const namespace = await flux.plane.namespace();
    const { app, commit } = inOneRepository(namespace);
    const fleet = await flux.fleet(namespace, commit(FIRST, 'message: one'), { path: './deploy' });
    await expectRunning(app, { version: '1.0.0', out: 'one' });

    // The Kustomization waits for a dependency, so the values come after Flux has tried the chart.
    await flux.objects.patch(fleet, { spec: { dependsOn: [{ name: 'absent' }] } });
    await flux.git.commit(`${namespace}-fleet`, commit(second, 'greeting: two'));
    await flux.reconcile({ ...fleet, apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository' });
    await flux.untilObject(
      app,
      'tried',
      (live) =>
        live.status.lastAttemptedRevision.startsWith('2.0.0') && flux.condition(live, 'Ready').status !== 'Unknown',
    );
    await flux.objects.patch(fleet, { spec: { dependsOn: null } });
    await expectRunning(app, { version: '2.0.0', out: 'two' });

    // Each commit rebuilds the chart under the same version.
    await fleet.push(commit(second, 'greeting: three'));
    await expectHeldBack(app, { version: '2.0.0', out: 'two' });
    await flux.expectNoDrift(fleet);
  });
});

describe.concurrent('a new version in Chart.yaml that renames a key is one upgrade, with both', () => {
  // Each deploys without its value, so nothing but the order keeps a default out.
  const [first, second] = [chart('1.0.0', '.Values.message'), chart('2.0.0', '.Values.greeting')];

  test.for(['spec.chart', 'chartRef'])('after the values, by %s', async (how) => {
    const namespace = await flux.plane.namespace();
    const charts = await flux.repository(namespace, 'charts', first);
    const app = how === 'chartRef' ? byReference(namespace, 'HelmChart') : release(namespace);
    if (how === 'chartRef') await flux.objects.apply(helmChart(namespace, 'app'));
    for (const object of [values(namespace, 'message: one'), app]) await flux.objects.apply(object);
    await expectRunning(app, { version: '1.0.0', out: 'one' });

    await flux.objects.apply(values(namespace, 'greeting: two'));
    await charts.push(second);
    await expectOneUpgradeWithBoth(app);
    expect(installation.forbidden()).toEqual([]);
  });

  test('in the commit that has the values, applied by a Kustomization that waits for the release', async () => {
    const namespace = await flux.plane.namespace();
    const { app, commit } = inOneRepository(namespace);
    const fleet = await flux.fleet(namespace, commit(first, 'message: one'), { path: './deploy', wait: true });
    await expectRunning(app, { version: '1.0.0', out: 'one' });
    await fleet.push(commit(second, 'greeting: two'));
    await expectOneUpgradeWithBoth(app);
    await flux.expectNoDrift(fleet);
  });

  test('when the values cannot be stored at first', async () => {
    const namespace = await flux.plane.namespace();
    const charts = await flux.repository(namespace, 'charts', first);
    const app = release(namespace);
    for (const object of [values(namespace, 'message: one'), app]) await flux.objects.apply(object);
    await expectRunning(app, { version: '1.0.0', out: 'one' });

    await flux.objects.apply(values(namespace, 'greeting: two'));
    const next = await flux.objects.apply(release(namespace, { timeout: '1m' }), '&dryRun=All');
    const squatter = await flux.objects.apply(configMap(namespace, next.spec.valuesFrom[0].name, {}));
    await charts.push(second);
    await flux.untilObject(
      app,
      'tried',
      (live) => flux.condition(live, 'Ready').status !== 'True' || live.status.history.length > 1,
    );
    await flux.objects.remove(squatter);
    await expectOneUpgradeWithBoth(app);
  });
});

describe.concurrent('with an OCIRepository', () => {
  async function install(ref) {
    const namespace = await flux.plane.namespace();
    const apply = (object) => flux.plane.kubectl(['apply', '-f-'], object);
    const app = byReference(namespace, 'OCIRepository');
    await registry.push(namespace, FIRST);
    for (const object of [ociSource(namespace, ref), values(namespace, 'message: one'), app]) await apply(object);
    await expectRunning(app, { version: '1.0.0', out: 'one' });
    const fetchAgain = () =>
      flux.plane.kubectl(['annotate', '-n', namespace, 'ocirepository/app', 'reconcile.fluxcd.io/requestedAt=1']);
    return { namespace, app, apply, fetchAgain };
  }

  test('the values are taken before the chart is fetched, so no attempt fails', async () => {
    const { namespace, app, apply, fetchAgain } = await install({ tag: '1.0.0' });
    await apply(ociSource(namespace, { tag: '2.0.0' }));
    await apply(values(namespace, 'greeting: two'));
    await eventually(async () => {
      const { spec } = await flux.objects.get(app);
      const { data } = await flux.objects.get(configMap(namespace, spec.valuesFrom[0].name));
      expect(data).toEqual({ 'values.yaml': 'greeting: two' });
    });
    await flux.untilObject(app, 'waiting', (live) => flux.condition(live, 'Ready').reason === 'SourceNotReady');

    await registry.push(namespace, SECOND);
    await fetchAgain();
    await expectRunning(app, { version: '2.0.0', out: 'two' });
    expect(await flux.objects.eventsOf(app, 'UpgradeFailed')).toEqual([]);
    await eventually(async () => expect(await flux.objects.eventsOf(app, 'UpgradeSucceeded')).toHaveLength(1));
  });

  test('a range that resolves anew takes nothing', async () => {
    const { namespace, app, apply, fetchAgain } = await install({ semver: '1.x' });
    await apply(values(namespace, 'message: two'));
    await registry.push(namespace, chart('1.1.0', required('message')));
    await fetchAgain();
    await expectRunning(app, { version: '1.1.0', out: 'one' });
    await expectHeldBack(app, { version: '1.1.0', out: 'one' });
  });
});
