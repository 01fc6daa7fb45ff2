import { expect, test } from 'vitest';
import { patchEntriesOf } from '../../../src/flux/patches.js';

const patches = [null, { patch: 'a', target: { kind: 'Job' } }, { patch: 3 }, { patch: 'b', target: [] }];

test.each([
  ['Kustomization', { patches }, ['spec', 'patches']],
  [
    'HelmRelease',
    { postRenderers: [7, { kustomize: { patches } }] },
    ['spec', 'postRenderers', 1, 'kustomize', 'patches'],
  ],
])('lists the patch strings of a %s and skips wrong types', (kind, spec, list) => {
  expect([...patchEntriesOf(kind, { spec })]).toEqual([
    { field: [...list, 1], text: 'a', target: { kind: 'Job' } },
    { field: [...list, 3], text: 'b', target: undefined },
  ]);
});

test('other kinds have no patches', () => {
  expect([...patchEntriesOf('Flux1HelmRelease', { spec: { patches } })]).toEqual([]);
});
