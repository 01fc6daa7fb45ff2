import { expect, test } from 'vitest';
import { choosePins, describeWrite } from '../../../src/stamps/pins/pin-choice.js';
import { pinStateOf } from '../../../src/stamps/pins/pins.js';
import { RECONCILER } from '../../../src/model/request.js';
import stored from '../../cases/stored-0.1.json' with { type: 'json' };
import { restamp, stamp, viewOf } from '../../support/core.js';
import { filled } from '../../support/full-annotations.js';
import { configMap, helmRelease } from '../../support/objects.js';
import { ociRepository, PIN } from '../../support/pinned.js';

const source = (resourceVersion) => ({
  ...configMap('a', 'values', { 'values.yaml': 'a: 1' }),
  metadata: { namespace: 'a', name: 'values', resourceVersion },
});
const chartRef = { kind: 'OCIRepository', name: 'app' };
const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
const manifest = (spec) => helmRelease('a', 'app', { chart: undefined, chartRef, valuesFrom, ...spec }, PIN);
const clusterWith = (tag, version) => ({ cluster: viewOf(ociRepository('a', { ref: { tag } }), source(version)) });
const atGeneration = (object, generation) => ({ ...object, metadata: { ...object.metadata, generation } });
const created = async () => atGeneration((await stamp(manifest(), undefined, clusterWith('1.0.0', '1'))).object, 1);
const DOWN = { cluster: viewOf(new Error('no route')) };

test('a decision says why', async () => {
  const release = await created();
  const reasonFor = async (object, oldObject, fieldManager) => {
    const request = { kind: 'HelmRelease', namespace: 'a', name: 'app', object, oldObject, fieldManager };
    const write = describeWrite(request, object, pinStateOf(release).pins);
    return (await choosePins(write, [], clusterWith('2.0.0', '2').cluster)).reason;
  };
  const editedInOutage = atGeneration({ ...release, spec: { ...release.spec, timeout: '1m' } }, 2);
  expect(await reasonFor(manifest())).toBe('the values are taken because the release is new');
  expect(await reasonFor(manifest(), release)).toBe('the values are kept because the spec was not edited');
  expect(await reasonFor(manifest({ timeout: '1m' }), release)).toBe(
    'the values are taken because the spec was edited',
  );
  expect(await reasonFor(release, release, RECONCILER)).toBe(
    'the values are taken because the chart moved from app@1.0.0 to app@2.0.0',
  );
  expect(await reasonFor(editedInOutage, editedInOutage)).toMatch(/^the leader has yet to take/);
});

test('an edit that suspends keeps the pins while the sources cannot be read, and resuming takes the values', async () => {
  const release = await created();
  const suspended = await stamp(manifest({ timeout: '1m', suspend: true }), release, DOWN);
  expect(suspended.findings).toMatchObject([{ severity: 'warn', message: expect.stringContaining('no route') }]);
  expect(suspended.object.spec.valuesFrom).toEqual(release.spec.valuesFrom);

  const resumed = await stamp(
    manifest({ timeout: '1m' }),
    atGeneration(suspended.object, 2),
    clusterWith('1.0.0', '2'),
  );
  expect(resumed.object.spec.valuesFrom).toEqual([{ kind: 'ConfigMap', name: resumed.snapshots[0].metadata.name }]);
  expect(resumed.object.spec.valuesFrom).not.toEqual(release.spec.valuesFrom);
});

test('a spec too deep to fingerprint keeps the pins on a write that passes', async () => {
  const release = await created();
  const values = JSON.parse(`${'{"a":'.repeat(600)}1${'}'.repeat(600)}`);
  const { object } = await stamp(manifest({ values, suspend: true }), release, clusterWith('1.0.0', '2'));
  expect(object.spec.valuesFrom).toEqual(release.spec.valuesFrom);
  expect(pinStateOf(object)).toEqual(pinStateOf(release));
});

test("a chart's source that cannot be read refuses no write, and moves no pin", async () => {
  const { cluster } = clusterWith('2.0.0', '2');
  const get = (kind, ...name) => (kind === 'OCIRepository' ? DOWN.cluster : cluster).get(kind, ...name);
  expect(await stamp(manifest(), undefined, { cluster: { get } })).toMatchObject({ findings: [], snapshots: [{}] });
  expect(await restamp(await created(), { cluster: { get } })).toMatchObject({
    patch: [],
    findings: [{ severity: 'warn' }],
  });
});

test('taking over a pin of release 0.1 takes no values, also with a built chart and a new default', async () => {
  const built = { observedChartName: 'app', artifact: { revision: '1.0.0+c' } };
  const cluster = viewOf(
    ...stored.map((object) =>
      object.kind === 'HelmChart' ? { ...object, status: { ...object.status, ...built } } : object,
    ),
  );
  let release = stored.find(({ kind }) => kind === 'HelmRelease');
  for (const defaults of [{}, { maxHistory: 5 }]) {
    const { object, patch } = await restamp({ ...release, spec: { ...release.spec, ...defaults } }, { cluster });
    expect(patch.map(({ path }) => path)).toContain('/metadata/annotations/fluxgate.dev~1pinned-values');
    expect(object.spec).toEqual({ ...release.spec, ...defaults });
    expect(pinStateOf(object).pins).toMatchObject([{ snapshot: stored.at(-1).metadata.name, version: 'uid-values/7' }]);
    expect((await restamp(object, { cluster })).patch).toEqual([]);
    release = object;
  }
});

test('a second call for one write agrees with the first, though its snapshots do not exist', async () => {
  const edited = manifest({ valuesFrom: [...valuesFrom, { kind: 'ConfigMap', name: 'absent', optional: true }] });
  const release = await created();
  const first = await stamp(edited, release, clusterWith('1.0.0', '2'));
  expect(await stamp(first.object, release, clusterWith('1.0.0', '2'))).toMatchObject({ patch: [], findings: [] });
});

test('an edit whose values have no room in the annotations is refused', async () => {
  const release = filled(await created(), 0);
  const edited = { ...release, spec: manifest({ timeout: '1m' }).spec };
  expect((await stamp(edited, release, clusterWith('1.0.0', '22'))).findings).toMatchObject([
    { rule: 'pin-values', severity: 'deny', message: expect.stringContaining('256 KiB') },
  ]);
});
