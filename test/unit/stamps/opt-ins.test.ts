import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../../src/engine/policy/default.js';
import { latestImage } from '../../../src/flux/image-policy.js';
import { restamp, stamp, viewOf } from '../../support/core.js';
import { configMap, helmRelease, imagePolicy } from '../../support/objects.js';

const source = (resourceVersion, name = 'values') => ({
  ...configMap('a', name, { 'values.yaml': 'a: 1' }),
  metadata: { namespace: 'a', name, resourceVersion },
});
const policy = { ...imagePolicy('a', 'app'), status: { latestRef: { name: 'app', tag: '2' } } };
const pinned = (spec, name = 'values') =>
  helmRelease('a', 'b', { valuesFrom: [{ kind: 'ConfigMap', name }], ...spec }, { 'fluxgate.dev/pin-values': 'true' });
const automated = (spec, path = '$.spec.values.tag') =>
  helmRelease(
    'a',
    'b',
    { values: { tag: '1' }, ...spec },
    { 'path.fluxgate.dev/a': path, 'policy.fluxgate.dev/a': 'a:app:tag' },
  );
const cluster = viewOf(source('1'), policy);
const DOWN = { cluster: viewOf(new Error('no route')) };
const severities = ({ findings }) => findings.map(({ severity }) => severity);

describe.each([
  ['pinValues', pinned],
  ['images', automated],
])('%s', (name, manifest) => {
  const off = { cluster, policy: { stamps: { ...defaultPolicy.stamps, [name]: false } } };

  test('without a cluster is a warning', async () => {
    expect(await stamp(manifest())).toMatchObject({
      patch: [],
      findings: [{ severity: 'warn', message: expect.stringContaining('fluxgate serve') }],
    });
  });

  test('is refused whole, with the cause, when the cluster cannot be read', async () => {
    expect(await stamp(manifest(), undefined, DOWN)).toMatchObject({
      object: { spec: manifest().spec },
      snapshots: [],
      findings: [{ severity: 'deny', message: expect.stringContaining('no route') }],
    });
  });

  test('is only warned about in audit mode', async () => {
    expect(severities(await stamp(manifest(), undefined, { ...DOWN, policy: { audit: true } }))).toEqual(['warn']);
  });

  test('holds through a suspension while the cluster cannot be read', async () => {
    const { object } = await stamp(manifest(), undefined, { cluster });
    const suspended = await stamp(manifest({ suspend: true }), object, DOWN);
    expect([suspended.findings, suspended.object.spec]).toEqual([[], { ...object.spec, suspend: true }]);
  });

  test('switched off refuses a new opt-in, and lets an old one pass', async () => {
    expect(severities(await stamp(manifest(), undefined, off))).toEqual(['deny']);
    expect(severities(await stamp(manifest(), manifest(), off))).toEqual(['warn']);
  });

  test('that was never honoured does not block a later write', async () => {
    expect(severities(await stamp(manifest(), manifest(), DOWN))).toEqual(['warn']);
  });

  test('comes to rest', async () => {
    const { object } = await stamp(manifest(), undefined, { cluster });
    expect((await restamp(object, { cluster })).patch).toEqual([]);
    expect((await stamp(object, undefined, { cluster })).patch).toEqual([]);
  });
});

test('a source with the longest name gets a valid snapshot name, and maps back', async () => {
  const name = `${'a'.repeat(226)}.${'b'.repeat(26)}`;
  const { object } = await stamp(pinned({}, name), undefined, { cluster: viewOf(source('1', name)) });
  expect(object.spec.valuesFrom[0].name).toMatch(/^a{226}-fluxgate-[0-9a-f]{16}$/);
  const optedOut = await stamp({ ...object, metadata: { name: 'b', namespace: 'a' } }, object);
  expect(optedOut.object.spec.valuesFrom[0].name).toBe(name);
});

test("another API version's defaults do not release pinned values", async () => {
  const { object } = await stamp(pinned(), undefined, { cluster });
  const converted = {
    ...object,
    apiVersion: 'helm.toolkit.fluxcd.io/v2beta2',
    spec: { ...object.spec, maxHistory: 5 },
  };
  expect((await restamp(converted, { cluster: viewOf(source('2')) })).object.spec).toEqual(converted.spec);
});

test('a path sets each match with an operation of its own, and creates a missing last key', async () => {
  const { patch } = await stamp(
    automated({ values: { 'a/b': [{ tag: 1 }, {}] } }, "$.spec.values['a/b'][*].tag"),
    undefined,
    { cluster },
  );
  expect(patch.slice(0, 2)).toEqual([
    { op: 'replace', path: '/spec/values/a~1b/0/tag', value: '2' },
    { op: 'add', path: '/spec/values/a~1b/1/tag', value: '2' },
  ]);
});

test.each([
  [
    { latestRef: { name: 'host:5000/app', tag: '1', digest: 'sha256:ab' } },
    ['host:5000/app:1@sha256:ab', 'host:5000/app', '1', 'sha256:ab'],
  ],
  [{ latestImage: 'host:5000/app:1' }, ['host:5000/app:1', 'host:5000/app', '1', undefined]],
  [{ latestImage: 'app:1@sha256:ab' }, ['app:1@sha256:ab', 'app', '1', 'sha256:ab']],
  [{ latestImage: 'app:old', latestRef: { name: 'app', tag: 'new' } }, ['app:new', 'app', 'new', undefined]],
  [{ latestImage: '' }, [undefined, undefined, undefined, undefined]],
])('the parts of %j', (status, parts) => {
  expect([undefined, 'name', 'tag', 'digest'].map((part) => latestImage({ status }, part))).toEqual(parts);
});

test('a spec too deep to fingerprint is refused with the limit', async () => {
  const values = JSON.parse(`${'{"a":'.repeat(600)}1${'}'.repeat(600)}`);
  expect((await stamp(pinned({ values }), undefined, { cluster })).findings).toMatchObject([
    { severity: 'deny', message: expect.stringContaining('500 levels') },
  ]);
});

test.each([
  ['in audit mode', {}, { audit: true }],
  ['on a write that suspends', { suspend: true }, {}],
])('%s, a spec too deep to fingerprint keeps its pins', async (_, spec, policy) => {
  const values = JSON.parse(`${'{"a":'.repeat(600)}1${'}'.repeat(600)}`);
  const { object: old } = await stamp(pinned(), undefined, { cluster });
  const result = await stamp(pinned({ values, ...spec }), old, { cluster, policy });
  expect(severities(result)).toEqual(['warn']);
  expect(result.object.spec.valuesFrom).toEqual(old.spec.valuesFrom);
});
