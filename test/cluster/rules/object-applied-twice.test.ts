import { expect, test } from 'vitest';
import { configMap, APPS_FILE, findingsIn, kustomization } from '../../support/small-fleet.js';

const twice = (second, spec = {}) => ({
  [APPS_FILE]: [kustomization('one', { prune: false }), kustomization('two', spec)],
  'one/all.yaml': configMap('basket'),
  'two/all.yaml': second,
});
const other = (metadata) => configMap('basket', { currency: 'EUR' }, metadata);

test('warns on different content, and on equal content that is pruned', async () => {
  expect(await findingsIn(twice(other()))).toEqual([
    expect.stringMatching(/^warn object-applied-twice two\/all.yaml: .*overwrite each other/),
  ]);
  expect(await findingsIn(twice(configMap('basket')))).toEqual([
    expect.stringMatching(/^warn object-applied-twice .*can delete it/),
  ]);
});

test('passes copies that cannot harm each other', async () => {
  expect(await findingsIn(twice(configMap('basket'), { prune: false }))).toEqual([]);
  expect(
    await findingsIn(twice(other({ annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } }))),
  ).toEqual([]);
  expect(await findingsIn(twice(other(), { kubeConfig: { secretRef: { name: 'edge' } } }))).toEqual([]);
});
