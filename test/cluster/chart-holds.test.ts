import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { installChart, NAMESPACE } from '../support/installation.js';
import { configMap, helmChart, objectsIn } from '../support/objects.js';
import { ociRepository, pinnedRelease, untilPinning } from '../support/pinned.js';
import { eventually } from '../support/processes.js';

const FLAGS = ['--lease-duration', '3s'];
const HELD = { observedGeneration: -1, artifact: { revision: '2.0.0+b+held-by-fluxgate' } };
const FREE = { observedGeneration: 1, artifact: { revision: '2.0.0+b' } };

const artifactOf = (revision) => ({
  revision,
  digest: 'sha256:00',
  path: 'a',
  url: 'http://a',
  lastUpdateTime: '2025-01-01T00:00:00Z',
});

let plane, installation, objects;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  installation = await installChart(plane);
  await installation.startReplica(FLAGS);
  await untilPinning(plane);
});
afterAll(async () => {
  await installation?.stop();
  await plane?.stop();
});

/** A pinned release of chart 1.0.0 whose source has changed. `build` plays source-controller. */
async function following(chartNamespace) {
  const chartRef = { kind: 'HelmChart', name: 'app', namespace: chartNamespace };
  const release = await pinnedRelease(plane, { chart: undefined, chartRef });
  const chart = await objects.apply(helmChart(chartNamespace ?? release.namespace, 'app'));
  const build = async (revision) => {
    const artifact = artifactOf(revision);
    return (await objects.setStatus(chart, { observedGeneration: 1, observedChartName: 'app', artifact })).status;
  };
  const label = async () => (await objects.get(chart)).metadata.labels?.['fluxgate.dev/pinned-chart'];
  await build('1.0.0+a');
  await objects.apply(release.manifest());
  await release.source('a: 2');
  await eventually(async () => expect(await label()).toBe('true'));
  return {
    ...release,
    build,
    label,
    status: async () => (await objects.get(chart)).status,
    /** Takes the name that the next snapshot needs. */
    async obstruct() {
      const { spec } = await objects.apply(release.manifest({ timeout: '1m' }), '&dryRun=All');
      return objects.apply(configMap(release.namespace, spec.valuesFrom[0].name, {}));
    },
  };
}

const untilFree = ({ status }) => eventually(async () => expect(await status()).toMatchObject(FREE));

describe.concurrent("a pinned release's chart", () => {
  test('is held at a new version until the values are taken, but not at a rebuild', async () => {
    const release = await following();
    expect(await release.build('1.0.0+b')).toMatchObject({ observedGeneration: 1, artifact: { revision: '1.0.0+b' } });
    expect(await release.build('2.0.0+b')).toMatchObject(HELD);
    await untilFree(release);
    expect(await release.pinned()).toBe('a: 2');
    expect(installation.forbidden()).toEqual([]);
  });

  test('stays held until helm-controller has answered the request that came with the values', async () => {
    const release = await following();
    const ready = (observedGeneration) => ({
      ...{ type: 'Ready', status: 'False', reason: 'SourceNotReady', message: '', observedGeneration },
      lastTransitionTime: '2025-01-01T00:00:00Z',
    });
    await objects.setStatus(release.manifest(), { conditions: [ready(1)] });
    await release.build('2.0.0+b');
    await eventually(async () => expect(await release.pinned()).toBe('a: 2'));

    // As a reconcile of the earlier spec writes it.
    const { metadata } = await objects.get(release.manifest());
    await objects.setStatus(release.manifest(), { conditions: [ready(metadata.generation)] });
    await sleep(2000);
    expect(await release.status()).toMatchObject(HELD);

    await objects.setStatus(release.manifest(), {
      lastHandledReconcileAt: metadata.annotations['reconcile.fluxcd.io/requestedAt'],
    });
    await untilFree(release);
    expect(metadata.annotations['reconcile.fluxcd.io/requestedAt']).toMatch(/^fluxgate-/);
  });

  test('is not held once the release has opted out', async () => {
    const release = await following();
    await objects.apply(release.manifest({}, {}));
    await eventually(async () => expect(await release.label()).toBeUndefined());
    expect(await release.build('2.0.0+b')).toMatchObject(FREE);
  });

  test('waits for values that cannot be stored until the release is suspended, unless another team owns it', async () => {
    const [own, borrower] = [await following(), await following(await plane.namespace())];
    for (const release of [own, borrower]) {
      await release.obstruct();
      await release.build('2.0.0+b');
    }
    await untilFree(borrower);
    expect(await own.build('2.0.0+b')).toMatchObject(HELD);
    await objects.patch(own.manifest(), { spec: { suspend: true } });
    await untilFree(own);
  });
});

test("a hold that an outage interrupts ends with source-controller's next write, or with the outage", async () => {
  const [rebuilt, left] = [await following(), await following()];
  const obstacles = [await rebuilt.obstruct(), await left.obstruct()];
  for (const { build } of [rebuilt, left]) expect(await build('2.0.0+b')).toMatchObject(HELD);
  await installation.stopReplicas();
  expect(await rebuilt.build('2.0.0+b')).toMatchObject(FREE);

  for (const obstacle of obstacles) await objects.remove(obstacle);
  await installation.startReplica(FLAGS);
  await untilFree(left);
  expect(await left.pinned()).toBe('a: 2');
});

test("an OCIRepository's fetch is recorded after the values are taken, also with no leader", async () => {
  const release = await pinnedRelease(plane, { chart: undefined, chartRef: { kind: 'OCIRepository', name: 'app' } });
  const fetchTag = async (tag) => {
    const repository = await objects.apply(ociRepository(release.namespace, { ref: { tag } }));
    await objects.setStatus(repository, {
      observedGeneration: repository.metadata.generation,
      artifact: artifactOf(`${tag}@sha256:00`),
    });
  };
  await fetchTag('1.0.0');
  await objects.apply(release.manifest());
  await release.source('a: 2');

  await installation.stopReplicas();
  const lease = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases/fluxgate`;
  await plane.api('PATCH', lease, { spec: { holderIdentity: 'other', leaseDurationSeconds: 3600 } });
  const replica = await installation.startReplica();
  await untilPinning(plane);
  await fetchTag('2.0.0');
  expect(await release.pinned()).toBe('a: 2');
  expect(await replica.metric('fluxgate_leader')).toBe(0);
  expect(installation.forbidden()).toEqual([]);
});
