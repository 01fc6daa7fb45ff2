import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { admissionReview, startFluxgate } from '../support/fluxgate.js';
import { configMap, helmRelease, imagePolicy, objectsIn, pathOf } from '../support/objects.js';
import { eventually } from '../support/processes.js';
import { installFluxgate } from '../support/webhooks.js';

const PIN = { 'fluxgate.dev/pin-values': 'true' };
const GRACE_MS = 4000;

let plane, server, objects, policyFile;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  policyFile = join(plane.dir, 'policy.yaml');
  writeFileSync(policyFile, '{}');
  server = await installFluxgate(plane, ['--snapshot-grace', `${GRACE_MS}ms`, '--policy', policyFile]);
});
afterAll(async () => {
  await server?.stop();
  await plane?.stop();
});

async function setUp(valuesFrom = [{ kind: 'ConfigMap', name: 'values' }]) {
  const namespace = await plane.namespace();
  const source = (text, name = 'values') => {
    const object = configMap(namespace, name, { 'values.yaml': text });
    object.metadata.labels = { 'kustomize.toolkit.fluxcd.io/name': 'fleet', 'reconcile.fluxcd.io/watch': 'Enabled' };
    return objects.apply(object);
  };
  await source('a: 1');
  const manifest = (spec, annotations = PIN) => helmRelease(namespace, 'app', { valuesFrom, ...spec }, annotations);
  const target = async (position = 0) =>
    objects.get(configMap(namespace, (await objects.get(manifest())).spec.valuesFrom[position].name));
  return {
    namespace,
    source,
    manifest,
    target,
    pinned: async (position) => (await target(position)).data['values.yaml'],
    snapshots: async () =>
      (await plane.api('GET', `/api/v1/namespaces/${namespace}/configmaps?labelSelector=fluxgate.dev/snapshot`)).items,
  };
}

/** Leaves a snapshot unused and waits for the leader to remove it. Any that fell out of use earlier has gone by then. */
async function untilGraceHasPassed() {
  const { source, manifest, snapshots } = await setUp();
  await objects.apply(manifest());
  await source('a: 2');
  await objects.apply(manifest({ timeout: '1m' }));
  await eventually(async () => expect(await snapshots()).toHaveLength(1));
}

describe.concurrent('pinned values', () => {
  test('are immutable copies without Flux labels, in references that keep their other fields', async () => {
    const valuesFrom = [
      { kind: 'ConfigMap', name: 'other', valuesKey: 'values.yaml', targetPath: 'a.b', optional: true },
      { kind: 'ConfigMap', name: 'values' },
    ];
    const { source, manifest, target, pinned } = await setUp(valuesFrom);
    await source('x', 'other');
    const stored = await objects.apply(manifest());
    expect(stored.spec.valuesFrom).toEqual(
      valuesFrom.map((entry) => ({
        ...entry,
        name: expect.stringMatching(`^${entry.name}-fluxgate-`),
        ...(entry.optional && { optional: false }),
      })),
    );
    expect([await pinned(0), await pinned(1)]).toEqual(['x', 'a: 1']);
    const snapshot = await target(1);
    expect(snapshot.immutable).toBe(true);
    expect(Object.keys(snapshot.metadata.labels).join()).not.toContain('fluxcd');
    await eventually(async () =>
      expect((await target(1)).metadata.ownerReferences).toMatchObject([{ uid: stored.metadata.uid }]),
    );
  });

  test('stay through every write that is no change by the author, and are reported as held back', async () => {
    const { namespace, source, manifest, pinned } = await setUp();
    // The first update of any HelmRelease stores the default status, so that is got out of the way.
    const created = await objects.setStatus(await objects.apply(manifest()), { observedGeneration: 1 });
    await source('a: 2');
    expect((await objects.apply(manifest())).metadata.resourceVersion).toBe(created.metadata.resourceVersion);
    await objects.patch(created, { metadata: { labels: { a: 'b' }, finalizers: ['example.com/hold'] } });
    await plane.kubectl(['replace', '-f-'], manifest());
    await plane.kubectl(['apply', '-f-'], manifest());
    await objects.patch(created, { spec: { suspend: true } });
    await objects.patch(created, { spec: { suspend: false } });
    await objects.patch(created, { metadata: { annotations: { 'fluxgate.dev/pinned-values': '{"pins":[]}' } } });
    expect(await pinned()).toBe('a: 1');

    const heldBack = () => server.metric(`fluxgate_values_held_back{namespace="${namespace}"}`);
    await eventually(async () => {
      expect(await objects.eventsOf(created, 'ValuesHeldBack')).toHaveLength(1);
      expect(await heldBack()).toBe(1);
    });
    await source('a: 1');
    await eventually(async () => expect(await heldBack()).toBe(0));
  });

  test('stay when fluxgate sets an image', async () => {
    const { namespace, source, manifest, pinned } = await setUp();
    const policy = await objects.apply(imagePolicy(namespace, 'app'));
    const publish = (tag) => objects.setStatus(policy, { latestRef: { name: 'app', tag } });
    await publish('1');
    const release = manifest(
      { values: { image: {} } },
      { ...PIN, 'path.fluxgate.dev/a': '$.spec.values.image.tag', 'policy.fluxgate.dev/a': `${namespace}:app:tag` },
    );
    await objects.apply(release);
    await source('a: 2');
    await publish('2');
    await eventually(async () => expect((await objects.get(release)).spec.values.image.tag).toBe('2'));
    await objects.apply(release);
    expect(await pinned()).toBe('a: 1');
  });

  test('are taken again on an edit, a return to the earlier spec and a refresh; the unused ones go', async () => {
    const { source, manifest, pinned, snapshots } = await setUp();
    await objects.apply(manifest());
    const refresh = { ...PIN, 'fluxgate.dev/refresh-values': 'x' };
    for (const [position, next] of [manifest({ timeout: '1m' }), manifest(), manifest({}, refresh)].entries()) {
      await source(`a: ${position + 2}`);
      await objects.apply(next);
      expect(await pinned()).toBe(`a: ${position + 2}`);
    }
    await source('a: 9');
    for (const next of [manifest({}, refresh), manifest()]) await objects.apply(next);
    await eventually(async () => expect(await snapshots()).toHaveLength(1));
    await untilGraceHasPassed();
    expect(await pinned()).toBe('a: 4');

    await objects.remove(manifest());
    await eventually(async () => expect(await snapshots()).toEqual([]));
  });

  test.each(['apply', 'annotate'])('are handed back when the annotation is removed by %s', async (how) => {
    const { namespace, manifest } = await setUp();
    await objects.apply(manifest());
    if (how === 'apply') await objects.apply(manifest({}, {}));
    else await plane.kubectl(['annotate', '-n', namespace, 'helmrelease', 'app', 'fluxgate.dev/pin-values-']);
    const { spec, metadata } = await objects.get(manifest());
    expect(spec.valuesFrom).toEqual(manifest().spec.valuesFrom);
    expect(metadata.annotations).not.toHaveProperty(['fluxgate.dev/pinned-values']);
  });

  test('wait for a required source, and leave an optional one absent until the next change', async () => {
    const { source, manifest, target, pinned } = await setUp([
      { kind: 'ConfigMap', name: 'late' },
      { kind: 'ConfigMap', name: 'extra', optional: true },
    ]);
    const { stderr } = await plane.tryKubectl(['apply', '-f-'], manifest());
    expect(stderr).toMatch(/^Warning: spec\.valuesFrom\[0\]\.name: ConfigMap late does not exist yet/);
    await source('extra: 1', 'extra');
    await source('late: 1', 'late');
    await eventually(async () => expect((await target(0)).immutable).toBe(true));
    await expect(target(1)).rejects.toThrow(/404/);
    await objects.patch(manifest(), { spec: { timeout: '1m' } });
    expect([await pinned(0), await pinned(1)]).toEqual(['late: 1', 'extra: 1']);
  });

  test.each([true, false])(
    'of a release that is restored alone are mapped back to their sources (state kept: %s)',
    async (withState) => {
      const { source, manifest, pinned, snapshots } = await setUp();
      const backup = await objects.apply(manifest());
      await objects.remove(backup);
      await eventually(async () => expect(await snapshots()).toEqual([]));
      await source('a: 2');
      await objects.apply(manifest(backup.spec, withState ? backup.metadata.annotations : PIN));
      expect(await pinned()).toBe('a: 2');
    },
  );

  test('survive a release that is deleted and at once created again', async () => {
    const { manifest, target, pinned } = await setUp();
    for (let round = 0; round < 5; round += 1) {
      const { metadata } = await objects.apply(manifest());
      await eventually(async () =>
        expect((await target()).metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]),
      );
      await objects.remove(manifest());
    }
    await objects.apply(manifest());
    await untilGraceHasPassed();
    expect(await pinned()).toBe('a: 1');
  });

  test('are not stored by a dry run, which answers as the write does', async () => {
    const { manifest, snapshots } = await setUp();
    const dryRun = await objects.apply(manifest(), '&dryRun=All');
    expect(await snapshots()).toEqual([]);
    expect(await objects.apply(manifest())).toMatchObject({
      spec: dryRun.spec,
      metadata: { annotations: dryRun.metadata.annotations },
    });
  });

  test('get one snapshot from racing replicas, which goes when the write never lands', async () => {
    const { manifest, snapshots } = await setUp();
    const second = await startFluxgate(['--kubeconfig', plane.kubeconfig]);
    try {
      const answers = await Promise.all(
        [server, second, server, second].map((replica) => replica.post('/mutate', admissionReview(manifest()))),
      );
      expect(answers.map(({ json }) => json.response)).toMatchObject(
        Array(4).fill({ allowed: true, patch: answers[0].json.response.patch }),
      );
      expect(await snapshots()).toHaveLength(1);
    } finally {
      await second.stop();
    }
    await eventually(async () => expect(await snapshots()).toEqual([]));
  });

  test("never touch a user's object, whatever it is dressed up as", async () => {
    const { namespace, manifest, target } = await setUp();
    const { name } = (await objects.apply(manifest(), '&dryRun=All')).spec.valuesFrom[0];
    const squatter = await objects.apply(configMap(namespace, name, { 'values.yaml': 'a: forged' }));
    await expect(objects.apply(manifest())).rejects.toThrow(
      /cannot store the snapshot .* another object has that name/,
    );
    expect(await objects.get(squatter)).toEqual(squatter);

    await objects.remove(squatter);
    await objects.apply(manifest());
    const { labels, annotations } = (await target()).metadata;
    const forged = await objects.apply({
      ...squatter,
      metadata: { namespace, name: 'mine-fluxgate-0123456789abcdef', labels, annotations },
    });
    await objects.remove(manifest());
    await untilGraceHasPassed();
    expect(await objects.get(forged)).toEqual(forged);
  });

  test('are reported when a snapshot is gone and its source has changed, and come back on a refresh', async () => {
    const { source, manifest, target, pinned } = await setUp();
    await objects.apply(manifest());
    await source('a: 2');
    await objects.remove(await target());
    await eventually(async () => expect(await objects.eventsOf(manifest(), 'SnapshotMissing')).toHaveLength(1));
    await objects.apply(manifest({}, { ...PIN, 'fluxgate.dev/refresh-values': '1' }));
    expect(await pinned()).toBe('a: 2');
  });

  test('need --force-conflicts from a second field manager, and nothing from the first', async () => {
    const { manifest, pinned } = await setUp();
    const apply = (...flags) => plane.tryKubectl(['apply', '--server-side', '-f-', ...flags], manifest());
    for (let count = 0; count < 2; count += 1) expect(await apply()).toMatchObject({ status: 0 });
    expect(await apply('--field-manager=other')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('.spec.valuesFrom'),
    });
    expect(await apply('--field-manager=other', '--force-conflicts')).toMatchObject({ status: 0 });
    expect(await pinned()).toBe('a: 1');
  });
});

test('an edit and an opt-out made in an outage are repaired', async () => {
  const [edited, left] = [await setUp(), await setUp()];
  for (const { manifest } of [edited, left]) await objects.apply(manifest());
  await server.pause();
  await edited.source('a: 2');
  await objects.patch(edited.manifest(), { spec: { timeout: '1m' } });
  await objects.patch(left.manifest(), { metadata: { annotations: { 'fluxgate.dev/pin-values': null } } });
  await server.restart();
  await eventually(async () => {
    expect(await edited.pinned()).toBe('a: 2');
    expect((await left.target()).metadata.name).toBe('values');
  });
});

test('a Secret is refused until the operator allows it, and then nothing of it shows', async () => {
  const { namespace, manifest, snapshots } = await setUp([
    { kind: 'ConfigMap', name: 'values' },
    { kind: 'Secret', name: 'keys' },
  ]);
  const secret = (text, name = 'keys') => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name },
    data: { 'values.yaml': btoa(text) },
  });
  await plane.kubectl(['apply', '-f-'], secret('password: first-one'));
  await expect(objects.apply(manifest())).rejects.toThrow(/keys is a Secret.*pinValues\.secrets/);
  expect(await snapshots()).toEqual([]);
  expect((await plane.request('GET', pathOf(manifest()))).status).toBe(404);

  writeFileSync(policyFile, 'pinValues: { secrets: true }');
  await eventually(() => objects.apply(manifest()));
  const release = await objects.get(manifest());
  const snapshot = await objects.get(secret('', release.spec.valuesFrom[1].name));
  expect(snapshot).toMatchObject({ immutable: true, data: secret('password: first-one').data });
  await plane.kubectl(['apply', '-f-'], secret('password: second-one'));
  await eventually(async () => expect(await objects.eventsOf(release, 'ValuesHeldBack')).toHaveLength(1));

  const visible =
    JSON.stringify([release, snapshot.metadata, await objects.eventsOf(release, 'ValuesHeldBack')]) +
    server.process.output();
  for (const text of ['password: first-one', 'password: second-one']) {
    for (const form of [text.slice(10), btoa(text), createHash('sha256').update(text).digest('hex').slice(0, 12)])
      expect(visible).not.toContain(form);
  }

  writeFileSync(policyFile, '{}');
  await eventually(() =>
    expect(objects.apply(manifest({ timeout: '1m' }), '&dryRun=All')).rejects.toThrow(/is a Secret/),
  );
  const { spec } = await objects.apply(manifest({ suspend: true }));
  expect(spec.valuesFrom).toEqual([release.spec.valuesFrom[0], { kind: 'Secret', name: 'keys' }]);
});
