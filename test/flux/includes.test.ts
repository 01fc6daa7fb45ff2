import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chartFiles, startFlux } from '../support/flux.js';
import { annotation, chartTemplate, helmChart, helmRelease } from '../support/objects.js';
import { installFluxgate } from '../support/webhooks.js';

const DIGEST = 'fluxgate.dev/include-digest';

let flux, server;
beforeAll(async () => {
  flux = await startFlux();
});
afterAll(async () => {
  await server?.stop();
  await flux?.stop();
});

const include = (name, toPath, fromPath) => ({ repository: { name }, toPath, fromPath });
const greeting = (text) => ({ 'shared/greeting': text, 'shared/values.yaml': { message: text } });
const chartOf = ({ metadata }, namespace = metadata.namespace) =>
  helmChart(namespace, `${metadata.namespace}-${metadata.name}`);

/** `charts` includes the folder `shared` of `values`. */
async function sources() {
  const namespace = await flux.plane.namespace();
  const values = await flux.repository(namespace, 'values', greeting('one'));
  const charts = await flux.repository(namespace, 'charts', chartFiles(), {
    include: [include('values', 'app/shared', 'shared')],
  });
  return { namespace, values, charts };
}

async function install(release) {
  await flux.objects.apply(release);
  await flux.ready(release);
  if (server) await flux.untilObject(release, 'stamped', (live) => annotation(live, DIGEST));
  return release;
}

test('the control stays stale; installing fluxgate reports that, and rebuilds only when asked', async () => {
  const { namespace, values, charts } = await sources();
  const release = await install(helmRelease(namespace, 'app'));
  await flux.expectSettled(release, 1, { greeting: 'one' });
  await values.push(greeting('two'));
  for (const object of [charts, chartOf(release), release]) await flux.reconcile(object);
  await flux.expectSettled(release, 1, { greeting: 'one' });

  server = await installFluxgate(flux.plane);
  await flux.untilObject(release, 'stamped', (live) => annotation(live, DIGEST));
  await flux.expectSettled(release, 1, { greeting: 'one' });
  const [event] = await flux.objects.eventsOf(chartOf(release), 'ChartMayBeStale');

  await flux.plane.kubectl(event.message.split('kubectl ')[1].split(' '));
  await flux.expectSettled(release, 2, { greeting: 'two' });
});

describe('with fluxgate', () => {
  beforeAll(async () => {
    server ??= await installFluxgate(flux.plane);
  });

  describe.concurrent('running', () => {
    test('a commit to the include upgrades each release on a Revision chart once', async () => {
      const { namespace, values, charts } = await sources();
      const other = await flux.plane.namespace();
      const byReference = (name) =>
        helmRelease(namespace, name, { chart: undefined, chartRef: { kind: 'HelmChart', name } });
      const valuesFiles = ['app/shared/values.yaml'];
      const sourceRef = { kind: 'GitRepository', name: 'charts' };
      await flux.objects.apply(helmChart(namespace, 'standalone'));
      await flux.objects.apply(helmChart(namespace, 'files', { valuesFiles }));
      await flux.objects.apply(
        helmChart(namespace, 'versioned', { sourceRef: { ...sourceRef, apiVersion: charts.apiVersion } }),
      );
      const releases = await Promise.all(
        [
          helmRelease(namespace, 'template'),
          helmRelease(namespace, 'template-files', { chart: chartTemplate({ valuesFiles }) }),
          helmRelease(other, 'elsewhere', { chart: chartTemplate({ sourceRef: { ...sourceRef, namespace } }) }),
          ...['standalone', 'files', 'versioned'].map(byReference),
        ].map(install),
      );
      const untouched = helmRelease(namespace, 'by-version', {
        chart: chartTemplate({ reconcileStrategy: 'ChartVersion' }),
      });
      await flux.objects.apply(untouched);
      await flux.ready(untouched);

      for (const [revision, text] of [
        [2, 'two'],
        [3, 'one'],
      ]) {
        await values.push(greeting(text));
        await Promise.all(releases.map((release) => flux.expectSettled(release, revision, { greeting: text })));
      }
      expect(await flux.deployed(releases[1])).toMatchObject({ message: 'one' });
      for (const release of releases) {
        expect(await flux.objects.annotationOf(release, DIGEST)).toBe(await flux.objects.annotationOf(charts, DIGEST));
        expect((await flux.objects.eventsOf(release, 'UpgradeRequested')).length).toBeGreaterThanOrEqual(2);
      }
      expect(await flux.history(untouched)).toHaveLength(1);
      expect((await flux.objects.get(chartOf(untouched))).metadata).toMatchObject({ generation: 1 });
    });

    test.each([undefined, 'app/shared/values.yaml'])(
      'commits to the parent, to both and to nothing (valuesFiles: %s)',
      async (file) => {
        const { namespace, values, charts } = await sources();
        const release = await install(
          helmRelease(namespace, 'app', { chart: chartTemplate({ valuesFiles: file && [file] }) }),
        );

        await charts.push({ 'app/README': 'parent' });
        await flux.untilObject(release, 'upgraded', (live) => live.status.history[0].version === 2);
        await flux.expectSettled(release, 2, { greeting: 'one' });

        await charts.commit({ 'app/README': 'both, include first' });
        await values.push(greeting('two'));
        await flux.expectSettled(release, 3, { greeting: 'two' });

        const before = await flux.objects.annotationOf(charts, DIGEST);
        await values.push({ 'outside/file': 'not included' });
        await flux.untilObject(charts, 'stamped', (live) => annotation(live, DIGEST) !== before);
        await flux.ready(charts);
        await flux.expectSettled(release, 3, { greeting: 'two' });
      },
    );

    test('one commit under a diamond of includes gives one upgrade', async () => {
      const namespace = await flux.plane.namespace();
      const values = await flux.repository(namespace, 'values', greeting('one'));
      const layer = (name, below) =>
        flux.repository(namespace, name, { README: name }, { include: [include(below, 'shared', 'shared')] });
      await layer('lower', 'values');
      await layer('upper', 'lower');
      await flux.repository(namespace, 'charts', chartFiles(), {
        include: [include('upper', 'app/shared', 'shared'), include('values', 'app/direct', 'shared')],
      });
      const release = await install(
        helmRelease(namespace, 'app', { chart: chartTemplate({ valuesFiles: ['app/direct/values.yaml'] }) }),
      );
      await values.push(greeting('two'));
      await flux.expectSettled(release, 2, { greeting: 'two', message: 'two' });
    });

    test('two releases of which one depends on the other upgrade once each', async () => {
      const { namespace, values } = await sources();
      const first = await install(helmRelease(namespace, 'first'));
      const second = await install(helmRelease(namespace, 'second', { dependsOn: [{ name: 'first' }] }));
      await values.push(greeting('two'));
      await Promise.all([first, second].map((release) => flux.expectSettled(release, 2, { greeting: 'two' })));
    });

    test('a request that Flux drops while it waits for a dependency is made again', async () => {
      const { namespace, values } = await sources();
      const first = await install(helmRelease(namespace, 'first'));
      const second = await install(helmRelease(namespace, 'second', { dependsOn: [{ name: 'first' }] }));
      await flux.objects.patch(first, { spec: { valuesFrom: [{ kind: 'ConfigMap', name: 'absent' }] } });
      await flux.untilObject(first, 'failing', (live) => flux.condition(live, 'Ready').status === 'False');
      await values.push(greeting('two'));
      await flux.untilObject(second, 'dropping the request', (live) =>
        live.status.lastHandledReconcileAt?.startsWith('fluxgate-'),
      );
      await flux.objects.patch(first, { spec: { valuesFrom: null } });
      await Promise.all([first, second].map((release) => flux.expectSettled(release, 2, { greeting: 'two' })));
    });

    test('an upgrade that fails and is rolled back is not asked for again, and the next commit is deployed', async () => {
      const namespace = await flux.plane.namespace();
      const values = await flux.repository(namespace, 'values', { ...greeting('one'), 'shared/key': 'valid' });
      const keyed =
        'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: keyed\ndata:\n  {{ .Files.Get "shared/key" | quote }}: a';
      await flux.repository(namespace, 'charts', chartFiles({ 'app/templates/keyed.yaml': keyed }), {
        include: [include('values', 'app/shared', 'shared')],
      });
      const release = await install(
        helmRelease(namespace, 'app', { upgrade: { remediation: { remediateLastFailure: true } } }),
      );

      await values.push({ 'shared/key': 'not valid' });
      await flux.untilObject(release, 'rolled back', (live) => live.status.history[0].version === 3);
      await flux.reconcile(release);
      await flux.expectSettled(release, 3, { greeting: 'one' });
      await values.push({ ...greeting('two'), 'shared/key': 'valid' });
      await flux.expectSettled(release, 4, { greeting: 'two' });
    });

    test.each(['release', 'chart', 'repository'])(
      'a suspended %s is not written to, and catches up on resuming',
      async (which) => {
        const { namespace, values, charts } = await sources();
        const release = await install(helmRelease(namespace, 'app'));
        const object = { release, chart: chartOf(release), repository: charts }[which];
        const { metadata } = await flux.objects.patch(object, { spec: { suspend: true } });
        await values.push(greeting('two'));
        await new Promise((resolve) => setTimeout(resolve, 3000));
        expect(await flux.objects.get(object)).toMatchObject({
          metadata: { annotations: metadata.annotations },
          spec: { suspend: true },
        });
        expect(await flux.deployed(release)).toMatchObject({ greeting: 'one' });

        await flux.objects.patch(object, { spec: { suspend: false } });
        await flux.expectSettled(release, 2, { greeting: 'two' });
      },
    );
  });

  test('after an outage, what changed upgrades once and nothing else does', async () => {
    const cases = await Promise.all(
      ['idle', 'include', 'interval', 'both', 'in-turn'].map(async (name) => {
        const made = await sources();
        const release = await install(helmRelease(made.namespace, name));
        await made.values.push(greeting('two'));
        await flux.expectSettled(release, 2, { greeting: 'two' });
        return { ...made, release };
      }),
    );
    const [idle, included, interval, both, inTurn] = cases;

    await server.pause();
    await flux.reconcile(idle.release);
    await included.values.push(greeting('three'));
    await interval.values.push(greeting('three'));
    await flux.reconcile(interval.charts);
    await both.values.push(greeting('three'));
    await both.charts.push({ 'app/README': 'changed' });
    await inTurn.charts.push({ 'app/README': 'changed' });
    await flux.untilObject(inTurn.release, 'upgraded', (live) => live.status.history[0].version === 3);
    await flux.expectSettled(both.release, 3, { greeting: 'three' });
    await inTurn.values.push(greeting('three'));
    await flux.reconcile(inTurn.charts);
    await server.restart();

    await Promise.all([included, interval].map(({ release }) => flux.expectSettled(release, 3, { greeting: 'three' })));
    await flux.expectSettled(inTurn.release, 4, { greeting: 'three' });
    await flux.expectSettled(both.release, 3, { greeting: 'three' });
    await flux.expectSettled(idle.release, 2, { greeting: 'two' });
  });
});
