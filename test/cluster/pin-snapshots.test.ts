import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { startApiFront } from '../support/api-front.js';
import { startControlPlane } from '../support/control-plane.js';
import { startControllerManager } from '../support/controller-manager.js';
import { admissionReview, startFluxgate } from '../support/fluxgate.js';
import { imagePolicy, objectsIn, pathOf } from '../support/objects.js';
import { ociRepository, PIN, pinnedRelease } from '../support/pinned.js';
import { eventually } from '../support/processes.js';
import { registerWebhooks, untilCalled } from '../support/webhooks.js';

let plane, manager, front, server, objects;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  front = await startApiFront(plane);
  manager = await startControllerManager(plane);
  server = await startFluxgate(['--kubeconfig', front.kubeconfig]);
  await registerWebhooks(plane, server);
  await untilCalled(plane, server);
});
afterEach(() => void (front.intercept = () => undefined));
afterAll(async () => {
  await server?.stop();
  await manager?.stop();
  front?.stop();
  await plane?.stop();
});

const untilOwned = (snapshot, { metadata }) =>
  eventually(async () => expect((await snapshot()).metadata.ownerReferences).toMatchObject([{ uid: metadata.uid }]));

describe('beside the garbage collector', () => {
  test("a release that is made again while the leader's watch is behind keeps its snapshot", async () => {
    const { manifest, snapshot, pinned } = await pinnedRelease(plane);
    const first = await objects.apply(manifest());
    await untilOwned(snapshot, first);

    const catchUp = front.holdWatch('helmreleases');
    const start = front.calls.length;
    const ownerPatches = () => front.calls.slice(start).filter(({ body }) => body.includes('"ownerReferences":['));
    try {
      await objects.remove(first);
      const second = await objects.apply(manifest());
      await eventually(async () => {
        // Gives the leader a turn at the snapshot, with the first release still in its cache.
        await objects.patch(await snapshot(), { metadata: { labels: { seen: second.metadata.uid } } });
        expect(ownerPatches()).not.toEqual([]);
      });
      expect(JSON.stringify(ownerPatches())).not.toContain(first.metadata.uid);
      await untilOwned(snapshot, second);
    } finally {
      catchUp();
    }
    expect(await pinned()).toBe('a: 1');
  });

  test('a deleted snapshot comes back while its source is unchanged, and goes with its release', async () => {
    const { manifest, snapshot, pinned } = await pinnedRelease(plane);
    const release = await objects.apply(manifest());
    for (let round = 0; round < 3; round += 1) {
      await objects.remove(await snapshot());
      await untilOwned(snapshot, release);
    }
    expect(await pinned()).toBe('a: 1');
    expect((await objects.get(release)).metadata.generation).toBe(1);
    expect(await objects.eventsOf(release, 'SnapshotMissing')).toEqual([]);

    const last = await snapshot();
    await objects.remove(release);
    await eventually(async () => expect((await plane.request('GET', pathOf(last))).status).toBe(404));
  });
});

describe('under a ResourceQuota', () => {
  async function limit(namespace, configmaps) {
    const metadata = { namespace, name: 'limit' };
    const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard: { configmaps } } };
    const used = async () => (await objects.get(quota)).status?.used?.configmaps;
    await objects.apply(quota);
    await eventually(async () => expect(await used()).toBe('1'));
    return used;
  }

  test('a snapshot is charged once, however often it is taken', async () => {
    const { namespace, manifest } = await pinnedRelease(plane);
    const used = await limit(namespace, '20');
    for (let minutes = 1; minutes <= 5; minutes += 1) await objects.apply(manifest({ timeout: `${minutes}m` }));
    expect(await used()).toBe('2');
  });

  test('one free slot is enough, and with none the dry run fails as the write does', async () => {
    const { namespace, source, manifest, pinned } = await pinnedRelease(plane);
    await limit(namespace, '2');
    for (const timeout of ['1m', '2m']) {
      await objects.apply(manifest({ timeout }), '&dryRun=All');
      await objects.apply(manifest({ timeout }));
    }
    await source('a: 2');
    for (const query of ['&dryRun=All', '']) await expect(objects.apply(manifest(), query)).rejects.toThrow(/quota/);
    expect(await pinned()).toBe('a: 1');
  });

  test('a review that loses the last slot to another with the same snapshot passes', async () => {
    const { namespace, manifest } = await pinnedRelease(plane);
    await limit(namespace, '2');
    front.intercept = async ({ method, path, body }) => {
      if (method === 'POST' && path.endsWith(`${namespace}/configmaps`))
        await plane.request(method, path, JSON.parse(body));
    };
    expect((await server.post('/mutate', admissionReview(manifest()))).json.response.allowed).toBe(true);
  });
});

describe('behind a busy API server', () => {
  test('a 429 on each call denies nothing', async () => {
    const { namespace, manifest, pinned } = await pinnedRelease(plane);
    const throttled = new Set();
    front.intercept = ({ method, path }) => {
      const call = `${method} ${path}`;
      if (!path.includes(`${namespace}/configmaps`) || throttled.has(call)) return undefined;
      throttled.add(call);
      return { status: 429, headers: { 'retry-after': throttled.size === 1 ? '1' : '0' } };
    };
    await objects.apply(manifest());
    expect(await pinned()).toBe('a: 1');
    expect([...throttled]).toContain(`POST /api/v1/namespaces/${namespace}/configmaps`);
  });

  test('a first create reads all that it names at once, each once, and waits for no discovery', async () => {
    const chartRef = { kind: 'OCIRepository', name: 'app' };
    const { namespace, source, manifest } = await pinnedRelease(plane, { chart: undefined, chartRef });
    await source('b: 1', 'more');
    await plane.kubectl(['apply', '-f-'], ociRepository(namespace, { ref: { tag: '1.0.0' } }));
    await objects.setStatus(await objects.apply(imagePolicy(namespace, 'app')), { latestRef: { name: 'a', tag: '1' } });
    const release = manifest(
      { values: { tag: '0' }, valuesFrom: ['values', 'more', 'values'].map((name) => ({ kind: 'ConfigMap', name })) },
      { ...PIN, 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': `${namespace}:app:tag` },
    );

    // No read is answered until all four have arrived, and discovery never is.
    const reads = ['configmaps/more', 'configmaps/values', 'imagepolicies/app', 'ocirepositories/app'];
    const ownFront = await startApiFront(plane);
    const calls = () => ownFront.calls.filter(({ path }) => path.includes(namespace));
    let open;
    const allArrived = new Promise((resolve) => (open = resolve));
    ownFront.intercept = ({ path }) => {
      if (!path.includes('/namespaces/')) return new Promise(() => {});
      if (calls().length >= reads.length) open();
      return path.includes(namespace) ? allArrived : undefined;
    };
    const replica = await startFluxgate(['--kubeconfig', ownFront.kubeconfig]);
    try {
      const { response } = (await replica.post('/mutate', admissionReview(release))).json;
      expect(response.status?.message).toBeUndefined();
      const made = calls().map(({ method, path }) => `${method} ${path.split(`${namespace}/`)[1]}`);
      expect(made.map((call) => call.replace(/-fluxgate-.*/, '-snapshot')).sort()).toEqual(
        [...reads, 'configmaps/more-snapshot', 'configmaps/values-snapshot']
          .map((path) => `GET ${path}`)
          .concat('POST configmaps', 'POST configmaps')
          .sort(),
      );
    } finally {
      await replica.stop();
      ownFront.stop();
    }
  });
});
