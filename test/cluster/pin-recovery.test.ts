import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { snapshotOf, versionOf } from '../../src/stamps/pins/snapshot.js';
import { backUp } from '../support/backup.js';
import { startControlPlane } from '../support/control-plane.js';
import { CLI } from '../support/fluxgate.js';
import { installChart } from '../support/installation.js';
import { configMap, gitRepository, helmChart, objectsIn, pathOf } from '../support/objects.js';
import { PIN, pinnedRelease, pinState, untilPinning, whileUninstalled } from '../support/pinned.js';
import { playedFlux } from '../support/played-flux.js';
import { eventually, run } from '../support/processes.js';

const FLAGS = ['--snapshot-grace', '2s', '--lease-duration', '3s'];
const STATE = 'fluxgate.dev/pinned-values';
const OPTIONAL = { valuesFrom: [{ kind: 'ConfigMap', name: 'values', optional: true }] };

let plane, chart, objects;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  chart = await installChart(plane);
  await chart.startReplica(FLAGS);
  await untilPinning(plane);
});
afterAll(async () => {
  await chart?.stop();
  await plane?.stop();
});

async function statusOf({ namespace, manifest }) {
  const flux = playedFlux(plane);
  await flux.fetch(await objects.apply(gitRepository(namespace, 'charts')), 'first');
  await flux.build(await objects.apply(helmChart(namespace, `${namespace}-app`)));
  await flux.release(manifest(), 1);
  const args = [CLI, 'status', '--kubeconfig', plane.kubeconfig, '-n', namespace, '--output', 'json'];
  return JSON.parse((await run(process.execPath, args)).stdout).releases[0];
}
const entriesOf = async ({ manifest }) => (await objects.get(manifest())).spec.valuesFrom;
const exists = async (object) => (await plane.request('GET', pathOf(object))).status === 200;

/** Pinned to `a: 1`, while its source has `a: 2`. */
async function holding(spec) {
  const release = await pinnedRelease(plane, spec);
  await objects.apply(release.manifest());
  await release.source('a: 2');
  return release;
}

async function expectPinned(release, text) {
  await eventually(async () => expect(await release.snapshot()).toMatchObject({ immutable: true }));
  await objects.apply(release.manifest());
  await release.restamp();
  expect(await release.pinned()).toBe(text);
}

async function untilGraceHasPassed() {
  const release = await holding();
  const unused = await release.snapshot();
  await objects.apply(release.manifest({ timeout: '1m' }));
  await eventually(async () => expect(await exists(unused)).toBe(false));
}

describe('after an uninstall', () => {
  const releases = {};
  const statuses = {};
  beforeAll(async () => {
    for (const name of [
      'reapplied',
      'cleaned',
      'untouched',
      'suspendedLater',
      'suspendedAtOnce',
      'suspendedAndCleaned',
    ])
      releases[name] = await holding(name === 'cleaned' ? OPTIONAL : {});
    const { reapplied, cleaned, suspendedLater, suspendedAtOnce, suspendedAndCleaned } = releases;
    const meanwhile = async () => {
      for (const { snapshot } of [cleaned, suspendedAndCleaned]) await objects.remove(await snapshot());
      for (const { manifest } of [reapplied, cleaned, suspendedLater]) await objects.apply(manifest());
      await objects.setStatus(suspendedLater.manifest(), { lastAttemptedGeneration: 2 });
      for (const { manifest } of [suspendedLater, suspendedAtOnce, suspendedAndCleaned])
        await objects.apply(manifest({ suspend: true }));
      for (const name of ['reapplied', 'cleaned', 'untouched']) statuses[name] = (await statusOf(releases[name])).state;
    };
    await whileUninstalled(plane, chart, meanwhile, FLAGS);
  });

  test.for([
    ['reapplied', 'a: 2'],
    ['cleaned', 'a: 2'],
    ['suspendedLater', 'a: 2'],
    ['suspendedAndCleaned', 'a: 2'],
    ['untouched', 'a: 1'],
    ['suspendedAtOnce', 'a: 1'],
  ])('a release that was %s is pinned to %s', ([name, text]) => expectPinned(releases[name], text));

  test('status goes by the snapshots that a release names', () => {
    expect(statuses).toEqual({ reapplied: 'current', cleaned: 'current', untouched: 'values-held' });
  });
});

test('after the emergency stop, a helm upgrade leaves the values that Flux has read', async () => {
  const release = await holding();
  await plane.kubectl(['delete', 'validatingwebhookconfiguration,mutatingwebhookconfiguration', 'fluxgate']);
  await untilPinning(plane, false);
  await objects.apply(release.manifest());
  await chart.helm();
  await untilPinning(plane);
  await expectPinned(release, 'a: 2');
});

describe.concurrent('an optional entry', () => {
  test('is required while its snapshot has the key, and optional again after an opt-out', async () => {
    const entry = (name, valuesKey) => ({ kind: 'ConfigMap', name, valuesKey, optional: true });
    const valuesFrom = [entry('values', 'values.yaml'), entry('values', 'absent'), entry('absent', 'values.yaml')];
    const release = await holding({ valuesFrom });
    await objects.patch(release.manifest(), { metadata: { labels: { a: 'b' } } });
    await expectPinned(release, 'a: 1');
    expect((await entriesOf(release)).map(({ optional }) => optional)).toEqual([false, true, true]);
    expect((await objects.get(release.manifest())).metadata.generation).toBe(1);

    await objects.patch(release.manifest(), { metadata: { annotations: { 'fluxgate.dev/pin-values': null } } });
    expect(await entriesOf(release)).toEqual(valuesFrom);
  });

  test('gets its lost snapshot back once the source has the same content', async () => {
    const release = await holding(OPTIONAL);
    await objects.remove(await release.snapshot());
    await eventually(async () => expect(await objects.eventsOf(release.manifest(), 'SnapshotMissing')).toHaveLength(1));
    await objects.remove(configMap(release.namespace, 'values'));
    await release.source('a: 1');
    await eventually(async () => expect(await release.pinned()).toBe('a: 1'), 20_000);
    expect((await objects.get(release.manifest())).metadata.generation).toBe(1);
  });
});

describe.concurrent('a release from a backup', () => {
  async function lost(prepare = () => {}) {
    const release = await holding(OPTIONAL);
    await prepare(release);
    const backup = await backUp(plane, release.manifest());
    await backup.wipe();
    return { release, backup };
  }

  test.for([
    ['sources', 'snapshots', 'release'],
    ['sources', 'release', 'snapshots'],
    ['release', 'sources', 'snapshots'],
  ])('reads what it ran, restored as %s, %s, %s', async (order) => {
    const { release, backup } = await lost();
    await backup.restore(...order);
    await expectPinned(release, 'a: 1');
    expect(await entriesOf(release)).toEqual(backup.release[0].spec.valuesFrom);
    await objects.apply(release.manifest({ timeout: '1m' }));
    expect(await release.pinned()).toBe('a: 2');
  });

  test('keeps the last copy of a deleted source, however late it comes', async () => {
    const { release, backup } = await lost(({ namespace }) => objects.remove(configMap(namespace, 'values')));
    await backup.restore('snapshots');
    await untilGraceHasPassed();
    await backup.restore('release');
    await untilGraceHasPassed();
    await expectPinned(release, 'a: 1');
  });

  test('reads its snapshot though it has lost its state', async () => {
    const release = await holding();
    const backup = await backUp(plane, release.manifest());
    await backup.wipe();
    backup.release[0].metadata.annotations = PIN;
    await backup.restore('sources', 'snapshots', 'release');
    await expectPinned(release, 'a: 1');
  });

  test('without its snapshot says so, and a refresh takes the source', async () => {
    const { release, backup } = await lost();
    await backup.restore('sources');
    const { stderr } = await plane.tryKubectl(['create', '-f-'], backup.release[0]);
    expect(stderr).toMatch(/^Warning: .*does not exist, so Flux waits/);
    await objects.apply(release.manifest({}, { ...PIN, 'fluxgate.dev/refresh-values': '1' }));
    expect(await release.pinned()).toBe('a: 2');
  });

  test.for([
    ['was edited', (copy) => (copy.spec.timeout = '1m')],
    ['has another name', (copy) => (copy.metadata.name = 'other')],
  ])('takes the sources if it %s', async ([, change]) => {
    const { release, backup } = await lost();
    change(backup.release[0]);
    await backup.restore('sources', 'snapshots', 'release');
    const [{ name }] = (await objects.get(backup.release[0])).spec.valuesFrom;
    expect((await objects.get(configMap(release.namespace, name))).data).toEqual({ 'values.yaml': 'a: 2' });
  });
});

describe('with pinValues.secrets', () => {
  const valuesFrom = [
    { kind: 'ConfigMap', name: 'values' },
    { kind: 'Secret', name: 'keys', optional: true },
  ];
  const secret = (namespace, name, stringData) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name },
    stringData,
  });
  const copyOf = async (release) => objects.get(secret(release.namespace, (await entriesOf(release))[1].name));
  const READ = { 'values.yaml': btoa('password: one') };

  async function restart(secrets, meanwhile) {
    await chart.stopReplicas();
    await chart.helm({ policy: { pinValues: { secrets } }, webhook: { protectOptIns: false } });
    await meanwhile?.();
    await chart.startReplica(FLAGS);
    await untilPinning(plane);
  }
  async function withSecret() {
    const release = await pinnedRelease(plane, { valuesFrom });
    const keys = await objects.apply(secret(release.namespace, 'keys', { 'values.yaml': 'password: one', other: 'x' }));
    await objects.apply(release.manifest());
    await release.source('a: 2');
    return { ...release, keys };
  }
  beforeAll(() => restart(true));

  test('a snapshot has only the keys that are read, and another key makes another snapshot', async () => {
    const release = await withSecret();
    expect((await copyOf(release)).data).toEqual(READ);
    await objects.apply(release.manifest({ valuesFrom: [valuesFrom[0], { ...valuesFrom[1], valuesKey: 'other' }] }));
    expect((await copyOf(release)).data).toEqual({ other: btoa('x') });
  });

  test('a whole copy from an earlier fluxgate is cut down and made required, with the values that it had', async () => {
    const release = await withSecret();
    const { namespace, keys } = release;
    const whole = snapshotOf(
      'Secret',
      namespace,
      { release: 'app', source: 'keys', version: versionOf(keys) },
      keys.data,
    );
    await restart(true, async () => {
      const stored = await objects.get(release.manifest());
      const state = pinState(stored);
      const names = [state.pins[0].snapshot, (await objects.apply(whole)).metadata.name];
      const pins = valuesFrom.map(({ kind, name }, position) => ({ kind, source: name, snapshot: names[position] }));
      const spec = { valuesFrom: valuesFrom.map((entry, position) => ({ ...entry, name: names[position] })) };
      const annotations = { [STATE]: JSON.stringify({ ...state, pins }) };
      await eventually(() => objects.patch(stored, { spec, metadata: { annotations } }));
      await objects.apply(secret(namespace, 'keys', { 'values.yaml': 'password: two' }));
    });
    await eventually(async () => expect(await exists(whole)).toBe(false));
    expect((await copyOf(release)).data).toEqual(READ);
    expect((await entriesOf(release))[1].optional).toBe(false);
    await expectPinned(release, 'a: 1');
  });

  test('switched off, a rotation reaches Flux, and the ConfigMap stays pinned', async () => {
    const release = await withSecret();
    await objects.apply(secret(release.namespace, 'keys', { 'values.yaml': 'password: two' }));
    await restart(false, async () => expect((await statusOf(release)).reason).toContain('Secret keys has changed'));
    await eventually(async () => expect((await entriesOf(release))[1]).toEqual(valuesFrom[1]));
    await expectPinned(release, 'a: 1');
    const { stderr } = await plane.tryKubectl(['apply', '-f-'], release.manifest());
    expect(stderr).toContain('Secret keys is not pinned');
  });
});
