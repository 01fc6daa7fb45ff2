import { expect, test } from 'vitest';
import { changed, planIn } from '../../support/changes.js';
import { chart, RELEASE_FILE, releaseOf, verdictOn, withRelease } from '../../support/charts.js';
import { APPS_FILE, configMap, kustomization, object } from '../../support/small-fleet.js';

const taking = (name, values, kind = 'ConfigMap') => ({ valuesFrom: [{ kind, name }], values });
const holder = (name, values) => configMap(name, { 'values.yaml': JSON.stringify(values) });
const [A, B] = [{ name: 'A' }, { name: 'B' }];

test.each([
  [{ image: { tag: 'two' } }, { image: { tag: 'one' } }, 'image.tag', 'tag: one'],
  [{ env: [A] }, { env: [B] }, 'env', 'env:'],
])('%j is hidden by %j', async (earlier, inline, path, line) => {
  expect(await verdictOn(withRelease(taking('own', inline), undefined, holder('own', earlier)))).toEqual([
    `warn values-hidden: ${path} is merged last and hides the value in ConfigMap default/own; keep one of the two @ ${line}`,
  ]);
});

test('passes the same value, another key, and a list that repeats the entries', async () => {
  const earlier = { replicaCount: 2, image: { tag: 'two' }, env: [A] };
  const inline = { replicaCount: 2, image: { repository: 'other' }, env: [B, A] };
  expect(await verdictOn(withRelease(taking('own', inline), undefined, holder('own', earlier)))).toEqual([]);
});

test("passes an override of shared values, but not an empty one of a Secret's", async () => {
  const stringData = { 'values.yaml': 'image: { tag: hidden }' };
  const others = [
    releaseOf(taking('shared', {}, 'Secret'), 'prices'),
    object('v1', 'Secret', 'shared', { stringData }),
  ];
  const verdictWith = (tag) =>
    verdictOn(withRelease(taking('shared', { image: { tag } }, 'Secret'), undefined, ...others));
  expect(await verdictWith('one')).toEqual([]);
  expect(await verdictWith('')).toContainEqual(expect.stringMatching(/^warn values-hidden: image.tag .* Secret /));
});

test('passes switching on what the source keeps off', async () => {
  const spec = taking('own', { resources: { enabled: true } });
  const files = withRelease(spec, undefined, holder('own', { resources: { enabled: false } }));
  expect((await verdictOn(files)).join()).not.toContain('values-hidden');
});

test("passes an overlay's override", async () => {
  const patch = JSON.stringify(releaseOf({ values: { replicaCount: 3 } }));
  const files = {
    ...chart(),
    [APPS_FILE]: kustomization('apps', { patches: [{ patch }] }),
    'apps/all.yaml': [releaseOf(taking('own')), holder('own', { replicaCount: 2 })],
  };
  expect(await verdictOn(files)).toEqual([]);
});

test('with a base, warns of the release that is left alone with its values', async () => {
  const kept = withRelease(taking('own', { replicaCount: 3 }), undefined, holder('own', { replicaCount: 2 }));
  const before = { ...kept, 'clusters/prod/prices.yaml': releaseOf(taking('own'), 'prices') };
  const { findings } = await planIn(await changed(before, { 'clusters/prod/prices.yaml': null }));
  expect(findings).toMatchObject([{ rule: 'values-hidden', file: expect.stringContaining(RELEASE_FILE) }]);
});
