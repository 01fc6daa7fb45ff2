import { expect, test } from 'vitest';
import { verdictOn, withRelease } from '../../support/charts.js';
import { apps, configMap, findingsIn, object, release, source } from '../../support/small-fleet.js';

const taking = (entry, ...others) =>
  apps(
    source('basket'),
    release('basket', { valuesFrom: [{ kind: 'Secret', name: 'settings', ...entry }] }),
    ...others,
  );

test('warns on nothing, and on the other kind', async () => {
  expect(await findingsIn(taking({}))).toEqual([
    expect.stringMatching(/^warn values-source-missing .*the release fails/),
  ]);
  expect(await findingsIn(taking({}, configMap('settings', { 'values.yaml': 'a: 1' })))).toEqual([
    expect.stringMatching(/^warn values-source-missing .*belongs to a ConfigMap/),
  ]);
});

test("warns on a generator's hash, even for an optional entry", async () => {
  const config = {
    resources: ['all.yaml'],
    secretGenerator: [{ name: 'settings', namespace: 'default', literals: ['a=b'] }],
  };
  expect(await findingsIn({ ...taking({ optional: true }), 'apps/kustomization.yaml': config })).toEqual([
    expect.stringMatching(/^warn values-source-missing .*Flux skips it; its generator adds a hash/),
  ]);
});

const annotations = { 'reflector.v1.k8s.emberstack.com/reflection-allowed': 'true' };

test.each([
  [
    'an ExternalSecret',
    [object('external-secrets.io/v1', 'ExternalSecret', 'vault', { spec: { target: { name: 'settings' } } })],
  ],
  ['a replicator', [object('v1', 'Secret', 'settings', {}, { namespace: 'flux-system', annotations })]],
  ["another release's chart", [source('db'), release('db', { values: { secretName: 'settings' } })]],
])('passes a Secret that %s may make', async (_, others) => {
  expect(await findingsIn(taking({}, ...others))).toEqual([]);
});

test('a ConfigMap that lacks its key is not asked for by --with', async () => {
  const spec = { valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] };
  expect(await verdictOn(withRelease(spec, {}, configMap('settings', { other: 'a: b' })))).toEqual([
    expect.stringMatching(/^warn values-key-missing/),
    'unchecked basket: Flux finds no key values.yaml in ConfigMap default/settings',
  ]);
});
