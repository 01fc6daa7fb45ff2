import { setMaxListeners } from 'node:events';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Controller } from '../../../src/controller/controller.js';
import { Events } from '../../../src/controller/events.js';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { kindOf } from '../../../src/flux/kinds.js';
import { liveView } from '../../../src/kube/live-view.js';
import { Resources } from '../../../src/kube/resources.js';
import { Metrics } from '../../../src/observe/metrics.js';
import { isPinnedChart, PINNED_CHART_LABEL } from '../../../src/stamps/pins/chart-hold.js';
import { snapshotOf, versionOf } from '../../../src/stamps/pins/snapshot.js';
import { settled, stamp } from '../../support/core.js';
import { MemoryApi, memoryLog } from '../../support/memory-api.js';
import {
  annotation,
  configMap,
  helmChart,
  helmRelease,
  imagePolicy,
  noteRenderers,
  pathOf,
} from '../../support/objects.js';

vi.mock('node:timers/promises', () => import('../../support/fake-timers.js'));

const PIN = { 'fluxgate.dev/pin-values': 'true' };
const GRACE = 60_000;
const RESYNC = 3_600_000;
// Work that is due takes a few ticks of the fake clock.
const MOMENT = 100;
const advance = (ms = MOMENT) => vi.advanceTimersByTimeAsync(ms);

let api, term;
beforeEach(() => {
  vi.useFakeTimers();
  api = new MemoryApi();
  api.admit = webhook;
});
afterEach(() => {
  term.end();
  vi.useRealTimers();
});

async function webhook(object, oldObject, fieldManager) {
  if (!kindOf(object)) return object;
  const cluster = liveView(new Resources(api.client()));
  const reviewed = await stamp(object, oldObject, { cluster, fieldManager });
  for (const snapshot of reviewed.snapshots) put(snapshot);
  return reviewed.object;
}

async function lead(client = api.client()) {
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const log = memoryLog();
  const metrics = new Metrics();
  const events = new Events(client, log, signal);
  const parts = { signal, log, metrics, events, resources: new Resources(client), policy: () => defaultPolicy };
  new Controller(parts, { resync: RESYNC, snapshotGrace: GRACE });
  term = { log, metrics, end: () => ending.abort() };
  await advance();
}

const get = (object) => api.get(pathOf(object));
const put = (object) => api.put(pathOf(object), object);
const writesTo = (object) => api.writes.filter(({ path }) => path === pathOf(object));
const eventsOf = (reason) => api.list('events').filter((event) => event.reason === reason);

async function apply(manifest) {
  const old = get(manifest);
  return put(await webhook({ ...old, ...manifest, metadata: { ...old?.metadata, ...manifest.metadata } }, old));
}

const publish = (name, tag) =>
  put({ ...imagePolicy('apps', name), status: { latestRef: { name: 'example.com/app', tag } } });
const following = (name) =>
  helmRelease(
    'apps',
    name,
    { values: { tag: '0' } },
    { 'path.fluxgate.dev/app': '$.spec.values.tag', 'policy.fluxgate.dev/app': `apps:${name}:tag` },
  );

async function followingRelease(name = 'app') {
  publish(name, '1');
  return apply(following(name));
}

describe('routing', () => {
  test('a pass writes to no object that is up to date, and is counted', async () => {
    const release = await followingRelease();
    await lead();
    const passes = async () => (await term.metrics.passes.get()).values[0].value;
    const before = await passes();
    await advance(RESYNC);
    expect(await passes()).toBe(before + 1);
    expect(writesTo(release)).toEqual([]);
  });

  test('a change to an object that was read brings back its reader, and no other', async () => {
    const one = await followingRelease('one');
    const other = await followingRelease('other');
    await lead();
    publish('one', '2');
    await advance();
    expect(get(one).spec.values.tag).toBe('2');
    expect(writesTo(one)).toHaveLength(1);
    expect(writesTo(other)).toEqual([]);
  });

  test('a write that slipped past the webhook is repaired', async () => {
    await lead();
    publish('app', '1');
    const release = put(following('app'));
    await advance();
    expect(get(release).spec.values.tag).toBe('1');
  });

  test('a reader waits for a kind that is not listed yet, and comes back when it is', async () => {
    const release = await followingRelease();
    publish('app', '2');
    const client = api.client();
    client.before = (_, path) => path.endsWith('/imagepolicies') && Promise.reject(new Error('not now'));
    await lead(client);
    expect(writesTo(release)).toEqual([]);
    client.before = () => undefined;
    await advance(1000);
    expect(get(release).spec.values.tag).toBe('2');
  });

  test('charts that are listed before the releases get and lose the label of pinned ones', async () => {
    const chartRef = { kind: 'HelmChart', name: 'followed' };
    await apply(helmRelease('apps', 'app', { chart: undefined, chartRef }, PIN));
    const [followed, left, plain] = ['followed', 'left', 'plain'].map((name) => helmChart('apps', name));
    left.metadata.labels = { [PINNED_CHART_LABEL]: 'true' };
    for (const chart of [followed, left, plain]) put(chart);
    const labelled = () => [followed, left, plain].map((chart) => isPinnedChart(get(chart)));
    const client = api.client();
    client.before = (_, path) => path.endsWith('/helmreleases') && Promise.reject(new Error('not now'));
    await lead(client);
    expect(labelled()).toEqual([false, true, false]);
    client.before = () => undefined;
    await advance(1000);
    expect(labelled()).toEqual([true, false, false]);
  });

  test('nothing is written after the term', async () => {
    const release = await followingRelease();
    await lead();
    publish('app', '2');
    term.end();
    await advance(RESYNC);
    expect(writesTo(release)).toEqual([]);
  });
});

test('a stamp that does not take is reported, and tried ever more slowly until it does', async () => {
  const release = await followingRelease();
  await lead();
  api.admit = async (object) => object;
  publish('app', '2');
  await advance(2000);
  // At once, and after 200, 400 and 800 ms more.
  expect(writesTo(release)).toHaveLength(4);
  expect(term.log.problems[0]).toMatch(/the stamp did not take \(image-policy\)/);
  api.admit = webhook;
  await advance(2000);
  expect(get(release).spec.values.tag).toBe('2');
});

describe('a baseline', () => {
  const unseen = (name) => put(helmRelease('apps', name));

  test('is stored once, after the stamps that Flux waits for', async () => {
    const releases = ['one', 'two', 'three'].map(unseen);
    const urgent = put(helmRelease('apps', 'urgent', { postRenderers: noteRenderers('a') }));
    await lead();
    await advance(RESYNC);
    expect(api.writes.filter(({ method }) => method === 'PATCH').map(({ path }) => path)).toEqual(
      [urgent, ...releases].map((release) => pathOf(release)),
    );
  });

  test('that does not take is tried ever more slowly', async () => {
    const release = unseen('app');
    api.admit = async (object) => object;
    await lead();
    await advance(2000);
    expect(writesTo(release)).toHaveLength(4);
  });
});

describe('an owed upgrade', () => {
  const manifest = (note) => helmRelease('apps', 'app', { postRenderers: noteRenderers(note) });
  const force = () => annotation(get(manifest()), 'reconcile.fluxcd.io/forceAt');
  const fluxEndsAt = (version, status) =>
    put(settled(get(manifest()), { history: [{ version, status: 'deployed' }], ...status }));

  async function edit() {
    await apply(manifest('one'));
    fluxEndsAt(4);
    await apply(manifest('two'));
  }

  test('is asked for again after 2, 8 and 32 seconds, and no more once it is deployed', async () => {
    await edit();
    await lead();
    for (const waitMs of [2000, 8000, 32_000]) {
      const dropped = force();
      fluxEndsAt(4);
      await advance(waitMs - MOMENT);
      expect(force()).toBe(dropped);
      await advance(2 * MOMENT);
      expect(force()).not.toBe(dropped);
    }
    const last = force();
    fluxEndsAt(5);
    await advance();
    expect(annotation(get(manifest()), 'fluxgate.dev/upgrade-owed')).toBeUndefined();
    await advance(RESYNC);
    expect(force()).toBe(last);
  });

  test('keeps its time while the release is briefly busy', async () => {
    await edit();
    await lead();
    const dropped = force();
    for (const status of ['True', 'Unknown', 'True']) {
      fluxEndsAt(4, { conditions: [{ type: 'Ready', status }] });
      await advance(750);
    }
    expect(force()).not.toBe(dropped);
  });

  test('is not asked for while the release waits for a dependency', async () => {
    await edit();
    await lead();
    fluxEndsAt(4, { conditions: [{ type: 'Ready', status: 'False', reason: 'DependencyNotReady' }] });
    await advance(RESYNC);
    expect(writesTo(manifest())).toEqual([]);
  });

  test('is one Event, however many leaders see it', async () => {
    await edit();
    await lead();
    term.end();
    await lead();
    expect(eventsOf('UpgradeRequested')).toMatchObject([{ type: 'Normal', involvedObject: { name: 'app' } }]);
    expect(term.log.problems).toEqual([]);
  });
});

test('a finding is an Event each time that it comes back, and none for a new leader', async () => {
  const write = async (annotations) => {
    put(helmRelease('apps', 'app', {}, annotations));
    await advance();
  };
  await lead();
  for (let time = 0; time < 3; time += 1) {
    await write({});
    await write({ 'fluxgate.dev/pause-image': 'true' });
  }
  term.end();
  await lead();
  expect(eventsOf('PolicyFinding')).toHaveLength(3);
});

describe('a recorded decision', () => {
  const release = helmRelease('apps', 'app');
  const gaveUp = (id) => ({ event: 'UpgradeGivenUp', messages: ['the upgrade failed'], id });
  async function record(decisions) {
    const metadata = { ...get(release)?.metadata, ...release.metadata };
    put({
      ...release,
      metadata: { ...metadata, annotations: { 'fluxgate.dev/decisions': JSON.stringify(decisions) } },
    });
    await advance();
  }

  test('becomes an Event each time that it is made, in its own words', async () => {
    await lead();
    put(release);
    await record({ 'owed-upgrade': gaveUp('1') });
    expect(eventsOf('UpgradeGivenUp')).toMatchObject([{ type: 'Warning', message: 'The upgrade failed' }]);
    await record({ 'owed-upgrade': gaveUp('2') });
    expect(eventsOf('UpgradeGivenUp')).toHaveLength(2);
  });

  test("from before the term is no Event, nor when another stamp's decision joins it", async () => {
    await record({ 'owed-upgrade': gaveUp('1') });
    await lead();
    await record({ 'owed-upgrade': gaveUp('1'), images: { event: 'ImageUpdated', messages: ['a', 'b'], id: '1' } });
    expect(eventsOf('ImageUpdated')).toHaveLength(2);
    expect(eventsOf('UpgradeGivenUp')).toEqual([]);
  });
});

describe('a snapshot', () => {
  const source = () => put(configMap('apps', 'values', { 'values.yaml': 'a: 1' }));
  const unused = () =>
    put(snapshotOf('ConfigMap', 'apps', { release: 'app', source: 'values', version: versionOf(source()) }, {}));

  async function pinnedRelease() {
    source();
    const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
    const release = await apply(helmRelease('apps', 'app', { valuesFrom }, PIN));
    return { release, snapshot: configMap('apps', release.spec.valuesFrom[0].name) };
  }

  test('that nothing uses is removed after the grace period', async () => {
    const snapshot = unused();
    await lead();
    await advance(GRACE - 2 * MOMENT);
    expect(get(snapshot)).toBeDefined();
    await advance(2 * MOMENT);
    expect(api.list('configmaps')).toMatchObject([{ metadata: { name: 'values' } }]);
  });

  test('that is claimed starts its grace period anew', async () => {
    const snapshot = unused();
    await lead();
    await advance(GRACE / 2);
    snapshot.metadata.annotations['fluxgate.dev/claimed'] = '1';
    put(snapshot);
    await advance(GRACE - MOMENT);
    expect(get(snapshot)).toBeDefined();
    await advance(2 * MOMENT);
    expect(get(snapshot)).toBeUndefined();
  });

  test('in use is owned by its release and kept, and goes with it at once', async () => {
    const { release, snapshot } = await pinnedRelease();
    await lead();
    await advance(3 * GRACE);
    expect(get(snapshot).metadata.ownerReferences).toMatchObject([{ uid: release.metadata.uid }]);
    api.remove(pathOf(release));
    await advance();
    expect(get(snapshot)).toBeUndefined();
  });

  test('that another release has borrowed outlasts the grace period', async () => {
    const snapshot = unused();
    put(helmRelease('apps', 'other', { valuesFrom: [{ kind: 'ConfigMap', name: snapshot.metadata.name }] }));
    await lead();
    await advance(3 * GRACE);
    expect(get(snapshot).metadata.ownerReferences).toMatchObject([{ name: 'other' }]);
  });

  test('that is deleted is made again from its unchanged source', async () => {
    const { snapshot } = await pinnedRelease();
    await lead();
    api.remove(pathOf(snapshot));
    await advance();
    expect(get(snapshot).data).toEqual({ 'values.yaml': 'a: 1' });
    expect(eventsOf('SnapshotRestored')).toHaveLength(1);
  });

  test('that differs from its source is reported', async () => {
    await pinnedRelease();
    await lead();
    expect(eventsOf('ValuesHeldBack')).toEqual([]);
    put(configMap('apps', 'values', { 'values.yaml': 'a: 2' }));
    await advance();
    expect(eventsOf('ValuesHeldBack')).toHaveLength(1);
    expect(await term.metrics.scrape()).toContain('fluxgate_values_held_back{namespace="apps"} 1');
  });
});
