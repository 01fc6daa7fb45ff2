import { expect, test } from 'vitest';
import { findingsOf, releaseText } from '../../support/check.js';

const legacy = '  postRenderers:\n    - kustomize:\n        patchesJson6902: []\n';

test.each([
  [
    legacy,
    '10:9 spec.postRenderers[0].kustomize.patchesJson6902: v2 no longer has this field; move its entries to patches',
  ],
  ['  chart:\n    spec:\n      sourceRef:\n        valuesFiles: [a]\n', 'move it to spec.chart.spec, or remove it'],
  ['  valuesFiles: [a]\n', 'spec.valuesFiles: not a field of HelmRelease; move it to spec.chart.spec'],
  ['values: {a: 1}\n', '8:1 values: not a field of HelmRelease; move it to spec'],
  ['  postRenderers:\n    - patches: []\n', 'move it to spec.postRenderers.kustomize'],
  ['  postRenders: []\n', 'write "postRenderers"'],
  [
    '  valuesFrom:\n    - {kind: Secret, name: a, valueKey: b}\n',
    'spec.valuesFrom[0].valueKey: not a field of HelmRelease; write "valuesKey"',
  ],
  ['  constructor: 1\n', 'remove it, unless a Flux newer than 2.9 has it'],
])('%j', async (spec, expected) => {
  expect(await findingsOf('field-unknown', releaseText(spec))).toEqual([expect.stringContaining(expected)]);
});

test.each([
  [legacy, 'v2beta2'],
  ['  values: {anything: {goes: 1}}\n', 'v2'],
  ['  install: {$patch: delete}\n  gone: null\n', 'v2'],
  ['  install: 3\n  dependsOn: [a]\n', 'v2'],
])('%j is fine under %s', async (spec, version) => {
  expect(await findingsOf('field-unknown', releaseText(spec, { version }))).toEqual([]);
});
