import { expect, test } from 'vitest';
import { patchTextsOf } from '../../../src/flux/patches.js';

const patches = [null, { patch: 'a', target: { kind: 'Job' } }, { patch: 3 }, { patch: 'b', target: [] }];

test.each([
  ['Kustomization', { patches }, ['spec', 'patches']],
  [
    'HelmRelease',
    { postRenderers: [7, { kustomize: { patches } }] },
    ['spec', 'postRenderers', 1, 'kustomize', 'patches'],
  ],
])('lists the patch strings of a %s and skips wrong types', (kind, spec, list) => {
  expect([...patchTextsOf(kind, { spec })]).toEqual([
    { field: [...list, 1, 'patch'], text: 'a' },
    { field: [...list, 3, 'patch'], text: 'b' },
  ]);
});

test('other kinds have no patches', () => {
  expect([...patchTextsOf('Flux1HelmRelease', { spec: { patches } })]).toEqual([]);
});
