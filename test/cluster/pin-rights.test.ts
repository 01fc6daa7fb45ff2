import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { installChart } from '../support/installation.js';
import { configMap, gitRepository, kustomization, objectsIn } from '../support/objects.js';
import { ociRepository, pinnedRelease } from '../support/pinned.js';
import { eventually } from '../support/processes.js';

let plane, chart;
beforeAll(async () => {
  plane = await startControlPlane();
  chart = await installChart(plane);
  // Includes need some of the same rights, and would hide a missing one.
  await chart.helm({ policy: { stamps: { includes: false } } });
  await chart.startReplica();
});
afterAll(async () => {
  await chart?.stop();
  await plane?.stop();
});

test("the chart's rights and webhooks are enough to follow a version and restore a snapshot", async () => {
  const objects = objectsIn(plane);
  const chartRef = { kind: 'OCIRepository', name: 'app' };
  const valuesFrom = [
    { kind: 'ConfigMap', name: 'values' },
    { kind: 'ConfigMap', name: 'absent', optional: true },
  ];
  const release = await pinnedRelease(plane, { chart: undefined, chartRef, valuesFrom });
  const { namespace, source, manifest, snapshot, pinned, state } = release;
  const moveTo = (tag) => plane.kubectl(['apply', '-f-'], ociRepository(namespace, { ref: { tag } }));
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'fleet', 'kustomize.toolkit.fluxcd.io/namespace': namespace };
  await objects.patch(configMap(namespace, 'values'), { metadata: { labels } });
  await moveTo('1.0.0');
  // It fails closed until the API server trusts the webhook.
  await eventually(() => objects.apply(manifest()));
  for (const object of [gitRepository(namespace, 'fleet'), kustomization(namespace, 'fleet')])
    await objects.apply(object);

  await source('a: 2');
  await moveTo('2.0.0');
  await eventually(async () => {
    const { chart: followed, arriving } = await state();
    expect([followed.version, arriving]).toEqual(['app@2.0.0', undefined]);
  });
  expect((await state()).pins.map((pin) => pin.source)).toEqual(['values', 'absent']);

  await objects.remove(await snapshot());
  await eventually(async () => expect(await pinned()).toBe('a: 2'));
  expect(chart.forbidden()).toEqual([]);
});
