import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { installChart } from '../support/installation.js';
import { configMap, helmRelease, objectsIn, pathOf } from '../support/objects.js';
import { eventually, mustRun } from '../support/processes.js';
import { program } from '../support/programs.js';

const rule = (id, test) => ({ id, kinds: ['HelmRelease'], message: 'not allowed', ...test });
const unchanged = (field) => `oldObject == null || object.spec.${field} == oldObject.spec.${field}`;
const customRules = [
  rule('fixed-account', { expression: unchanged('serviceAccountName') }),
  rule('admins-set-name', { expression: `request.userInfo.username == 'root' || ${unchanged('releaseName')}` }),
  rule('admins-edit', { expression: `request.userInfo.username == 'root' || !request.name.startsWith('locked')` }),
  rule('admins-suspend', {
    expression: `request.userInfo.username == 'root' || request.name != 'running' || !has(object.spec.suspend)`,
  }),
  rule('no-timeout', { path: '$.spec.timeout', forbidden: true }),
  rule('no-host-path', { path: '$.spec.values.volumes', notPattern: 'hostPath' }),
  rule('no-extras', { path: '$.spec.values.extras', forbidden: true }),
  rule('no-latest', { path: '$.spec.values.tags[*]', notPattern: 'latest' }),
  rule('few-args', {
    expression: '!has(object.spec.values) || !has(object.spec.values.args) || size(object.spec.values.args) < 2',
  }),
];
const PIN = { 'fluxgate.dev/pin-values': 'true' };
const policy = { customRules, exemptions: [{ users: ['root'] }] };

let plane, objects, chart;
let count = 0;
const release = (spec = {}, name = `app-${count++}`) =>
  helmRelease('default', name, { serviceAccountName: 'tenant', releaseName: 'app', ...spec });
const asRoot = (object) => plane.kubectl(['--as=root', '--as-group=system:masters', 'create', '-f-'], object);
const setSuspend = (object, suspend) => objects.patch(object, { spec: { suspend } });

beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  chart = await installChart(plane, { policy });
  await chart.startReplica();
  await eventually(() =>
    expect(objects.apply(release({ timeout: '1m' }), '&dryRun=All')).rejects.toThrow('no-timeout'),
  );
});
afterAll(async () => {
  await chart?.stop();
  await plane?.stop();
});

/** Annotations that leave no room for one more. */
function filling({ metadata }) {
  const own = Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.startsWith('fluxgate.dev/'));
  return { fill: 'x'.repeat(256 * 1024 - 'fill'.length - own.flat().join('').length) };
}

describe('a write that suspends', () => {
  test.each([
    ['fixed-account', { serviceAccountName: 'admin' }],
    ['admins-set-name', { releaseName: 'other' }],
  ])('is refused when it also breaks %s, a rule on the write', async (id, spec) => {
    const stored = await objects.apply(release());
    await expect(objects.patch(stored, { spec: { ...spec, suspend: true } })).rejects.toThrow(id);
  });

  test('passes with a fault of the object, which is refused on resuming', async () => {
    const stored = await objects.apply(release());
    await objects.patch(stored, { spec: { timeout: '1m', suspend: true } });
    await objects.patch(stored, { spec: { interval: '2h' } });
    await expect(setSuspend(stored, false)).rejects.toThrow('no-timeout');
  });

  test('is refused with such a fault when there is no room to record it', async () => {
    const stored = await objects.apply(release());
    const patch = { metadata: { annotations: filling(stored) }, spec: { timeout: '1m', suspend: true } };
    await expect(objects.patch(stored, patch)).rejects.toThrow('no-timeout');
  });

  test('leaves a record that a later write cannot crowd out', async () => {
    const stored = await objects.patch(await objects.apply(release()), { spec: { timeout: '1m', suspend: true } });
    await expect(objects.patch(stored, { metadata: { annotations: filling(stored) } })).rejects.toThrow('no-timeout');
  });

  test('passes, and so does its re-apply, where a rule forbids suspending itself', async () => {
    await objects.apply(release({}, 'running'));
    const suspended = await objects.apply(release({ suspend: true }, 'running'));
    expect(await objects.apply(release({ suspend: true }, 'running'))).toEqual(suspended);
  });

  test('passes when it is a re-apply of pinned values that only a rule on who writes objects to', async () => {
    await objects.apply(configMap('default', 'values', { 'values.yaml': 'a: 1' }));
    const spec = { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] };
    const pinned = (more) => helmRelease('default', 'locked-pinned', { ...spec, ...more }, PIN);
    await asRoot(pinned());
    await objects.apply(configMap('default', 'values', { 'values.yaml': 'a: 2' }));
    const { valuesFrom } = (await objects.get(pinned())).spec;
    expect((await objects.apply(pinned({ suspend: true }))).spec).toMatchObject({ suspend: true, valuesFrom });
  });

  test('passes when it does nothing else, whoever sends it and however full the annotations', async () => {
    const locked = release({ timeout: '1m' }, 'locked-full');
    await asRoot({ ...locked, metadata: { ...locked.metadata, annotations: filling(locked) } });
    expect((await setSuspend(locked, true)).spec.suspend).toBe(true);
  });
});

test('a rule on who writes counts a new order and an opt-in as edits', async () => {
  const valuesFrom = ['a', 'b'].map((name) => ({ kind: 'ConfigMap', name }));
  const locked = release({ valuesFrom }, 'locked-order');
  await asRoot(locked);
  await objects.patch(locked, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': 'now' } } });
  for (const patch of [
    { spec: { valuesFrom: valuesFrom.toReversed() } },
    { metadata: { annotations: { 'fluxgate.dev/pause-images': 'true' } } },
  ])
    await expect(objects.patch(locked, patch)).rejects.toThrow('admins-edit');
});

describe('a rule that cannot finish', () => {
  // As text, since JSON.stringify cannot write it either.
  const withDeep = (body) => JSON.stringify(body).replace('"DEEP"', `${'['.repeat(5000)}"hostPath"${']'.repeat(5000)}`);
  const create = (object) => plane.api('POST', pathOf(object, ''), withDeep(object));

  test.each([
    ['no-host-path', { volumes: 'DEEP' }],
    ['no-extras', { extras: 'DEEP' }],
  ])('refuses: %s', async (id, values) => {
    await expect(create(release({ values }))).rejects.toThrow(id);
    const optedIn = helmRelease('default', 'opted-in', { values, postRenderers: [] }, PIN);
    await expect(create(optedIn)).rejects.toThrow(/denied the request/);
  });

  test.each([
    ['no-host-path', { volumes: 'DEEP' }, { volumes: ['hostPath'] }],
    ['no-host-path', { volumes: ['DEEP'] }, { volumes: ['DEEP', 'hostPath'] }],
    ['few-args', { args: ['DEEP', 'a'] }, { args: ['DEEP', 'a', 'b'] }],
    ['no-latest', { tags: Array(30_000).fill('1') }, { tags: [...Array(30_000).fill('1'), 'latest'] }],
    ['no-latest', { tags: Array(1000).fill('latest') }, { tags: [...Array(1000).fill('latest'), 'my-latest'] }],
  ])('on a stored object hides no new fault of %s, and lets it be suspended (%#)', async (id, before, after) => {
    const object = release({ values: before });
    await asRoot(withDeep(object));
    await expect(objects.patch(object, withDeep({ spec: { values: after } }))).rejects.toThrow(id);
    await objects.patch(object, withDeep({ spec: { values: before } }));
    await setSuspend(object, true);
  });
});

describe('in an outage', () => {
  const OUTAGE = 'failed calling webhook';
  const dryPatch = (object, body) => plane.api('PATCH', `${pathOf(object)}?dryRun=All`, body);
  const [byPatch, byFlux, byApply] = [release(), release(), release()];
  beforeAll(async () => {
    for (const object of [byPatch, byFlux]) await objects.apply(object);
    await plane.kubectl(['apply', '-f-'], byApply);
    await chart.stopReplicas();
    await chart.helm({ policy, webhook: { failurePolicy: 'Fail' } });
    await eventually(() => expect(dryPatch(byPatch, {})).rejects.toThrow(OUTAGE));
  });

  test.each([
    { spec: { suspend: true, timeout: '1m' } },
    { spec: { suspend: true, serviceAccountName: 'admin' } },
    { spec: { suspend: true, serviceAccountName: null } },
    { spec: { suspend: true }, metadata: { labels: { team: 'other' } } },
    { spec: { suspend: true }, metadata: { annotations: { team: 'other' } } },
    { spec: { suspend: true }, metadata: { finalizers: ['example.com/hold'] } },
  ])('failurePolicy Fail refuses %j', async (patch) => {
    await expect(dryPatch(byPatch, patch)).rejects.toThrow(OUTAGE);
  });

  test('a write that only suspends passes, however it is sent', async () => {
    await setSuspend(byPatch, true);
    await mustRun(program('flux'), ['suspend', 'helmrelease', byFlux.metadata.name, '-n', 'default'], {
      env: plane.env,
    });
    await plane.kubectl(['apply', '-f-'], { ...byApply, spec: { ...byApply.spec, suspend: true } });
    for (const object of [byPatch, byFlux, byApply]) expect((await objects.get(object)).spec.suspend).toBe(true);
  });
});
