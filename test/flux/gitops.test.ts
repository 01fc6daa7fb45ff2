import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chartFiles, startFlux } from '../support/flux.js';
import {
  annotation,
  configMap,
  gitRepository,
  helmChart,
  helmRelease,
  imagePolicy,
  noteRenderers,
} from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { installFluxgate } from '../support/webhooks.js';

let flux, server;
beforeAll(async () => {
  flux = await startFlux();
  server = await installFluxgate(flux.plane);
});
afterAll(async () => {
  await server?.stop();
  await flux?.stop();
});

test.concurrent('stamped objects show no drift to kustomize-controller', async () => {
  const namespace = await flux.plane.namespace();
  const values = await flux.repository(namespace, 'values', { greeting: 'one' });
  await flux.git.commit(`${namespace}-charts`, chartFiles());
  const include = [{ repository: { name: 'values' }, toPath: 'app/shared' }];
  const sourceRef = { apiVersion: values.apiVersion, kind: 'GitRepository', name: 'charts' };
  const release = (note) => helmRelease(namespace, 'app', { postRenderers: noteRenderers(note) });
  const charts = [helmChart(namespace, 'plain'), helmChart(namespace, 'versioned', { sourceRef })];
  const fleet = await flux.fleet(namespace, {
    'source.yaml': gitRepository(namespace, 'charts', { url: flux.git.urlOf(`${namespace}-charts`), include }),
    'plain.yaml': charts[0],
    'versioned.yaml': charts[1],
    'release.yaml': release('one'),
  });
  await flux.expectSettled(release(), 1, { greeting: 'one', note: 'one' });
  await flux.expectNoDrift(fleet);

  await values.push({ greeting: 'two' });
  await flux.expectSettled(release(), 2, { greeting: 'two' });
  await fleet.push({ 'release.yaml': release('two') });
  await flux.expectNoDrift(fleet);
  await flux.expectSettled(release(), 3, { note: 'two' });
  for (const chart of charts) expect((await flux.objects.get(chart)).metadata.generation).toBe(2);
});

describe.concurrent('a value that only the next chart version accepts', () => {
  const strictChart = (folder, version, properties) => ({
    ...Object.fromEntries(
      Object.entries(chartFiles()).map(([path, content]) => [path.replace('app', folder), content]),
    ),
    [`${folder}/Chart.yaml`]: { apiVersion: 'v2', name: 'app', version },
    [`${folder}/values.schema.json`]: { type: 'object', additionalProperties: false, properties },
  });

  async function story(annotations) {
    const namespace = await flux.plane.namespace();
    await flux.repository(namespace, 'charts', {
      ...strictChart('v1', '1.0.0', { message: {} }),
      ...strictChart('v2', '2.0.0', { message: {}, added: {} }),
    });
    const values = (content) => ({
      'values.yaml': configMap(namespace, 'values', { 'values.yaml': JSON.stringify(content) }),
    });
    const release = (chart) => {
      const spec = {
        chart: { spec: { chart, sourceRef: { kind: 'GitRepository', name: 'charts' } } },
        valuesFrom: [{ kind: 'ConfigMap', name: 'values' }],
      };
      return helmRelease(namespace, 'app', spec, annotations);
    };
    const fleet = await flux.fleet(namespace, { ...values({ message: 'old' }), 'release.yaml': release('./v1') });
    await flux.expectSettled(release(), 1, { message: 'old' });
    return {
      fleet,
      release: release(),
      newValues: values({ message: 'new', added: true }),
      newChart: { 'release.yaml': release('./v2') },
    };
  }
  const PINNED = { 'fluxgate.dev/pin-values': 'true' };

  test('fails an upgrade in the control', async () => {
    const { fleet, release, newValues } = await story();
    await fleet.push(newValues);
    await flux.objects.patch(release, {
      metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': 'the next interval' } },
    });
    await eventually(async () => expect(await flux.objects.eventsOf(release, 'UpgradeFailed')).not.toEqual([]));
  });

  test.each([2, 1])('gives a pinned release one upgrade and no failure, in %i commits', async (commits) => {
    const { fleet, release, newValues, newChart } = await story(PINNED);
    if (commits === 2) {
      await fleet.push(newValues);
      await flux.reconcile(release);
      await flux.expectNoDrift(fleet);
      await flux.expectSettled(release, 1, { message: 'old' });
    }
    await fleet.push({ ...newValues, ...newChart });
    await flux.expectSettled(release, 2, { message: 'new' });
    await flux.expectNoDrift(fleet);
    expect(await flux.objects.eventsOf(release, 'UpgradeFailed')).toEqual([]);
  });

  test('opting in and out upgrades nothing', async () => {
    const { release } = await story();
    const pinned = await flux.objects.patch(release, { metadata: { annotations: PINNED } });
    expect(pinned.spec.valuesFrom[0].name).not.toBe('values');
    await flux.ready(release);
    await flux.objects.patch(release, { metadata: { annotations: { 'fluxgate.dev/pin-values': null } } });
    await flux.expectSettled(release, 1, { message: 'old' });
  });
});

test.concurrent('a new image reaches a path and a marker in one upgrade, and Git does not take it back', async () => {
  const namespace = await flux.plane.namespace();
  await flux.repository(namespace, 'charts', chartFiles());
  const policy = await flux.objects.apply(imagePolicy(namespace, 'app'));
  const publish = (tag) => flux.objects.setStatus(policy, { latestRef: { name: 'example.com/app', tag } });
  await publish('1.9.0');
  const release = helmRelease(
    namespace,
    'app',
    {
      values: { message: 'example.com/app:0.1.0' },
      postRenderers: noteRenderers(`0.1.0 # {"$imagepolicy": "${namespace}:app:tag"}`),
    },
    {
      'path.fluxgate.dev/app': '$.spec.values.message',
      'policy.fluxgate.dev/app': `${namespace}:app`,
      'fluxgate.dev/resolve-markers': 'true',
    },
  );
  const fleet = await flux.fleet(namespace, { 'release.yaml': release });
  await flux.expectSettled(release, 1, { note: '1.9.0' });

  for (const [revision, tag] of [
    [2, '1.10'],
    [3, '1.11.0'],
  ]) {
    await publish(tag);
    await eventually(async () => expect(await flux.deployed(release)).toMatchObject({ note: tag }));
    await flux.expectNoDrift(fleet);
    await flux.expectSettled(release, revision, { note: tag, message: `example.com/app:${tag}` });
  }
  const live = await flux.objects.get(release);
  expect(annotation(live, 'fluxgate.dev/post-renderers-digest')).toBe(live.status.observedPostRenderersDigest);
});
