import { expect, test } from 'vitest';
import { chart, releaseOf } from '../../support/charts.js';
import { APPS_FILE, configMap, findingsIn, kustomization, object } from '../../support/small-fleet.js';

const entry = (name, kind = 'ConfigMap') => ({ kind, name, optional: true });
const merging = (...valuesFrom) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'basket', { spec: { valuesFrom } });
const findingsWith = (patch, written = entry('common')) =>
  findingsIn({
    ...chart(),
    [APPS_FILE]: kustomization('apps'),
    'apps/kustomization.yaml': {
      resources: ['all.yaml'],
      patches: [{ path: 'patch.yaml', target: { kind: 'HelmRelease' } }],
    },
    'apps/patch.yaml': JSON.stringify(patch),
    'apps/all.yaml': [
      releaseOf({ valuesFrom: [written] }),
      ...['common', 'prod'].map((name) => configMap(name, { 'values.yaml': 'replicaCount: 2' })),
    ],
  });

test.each([
  ['a merge patch', merging(entry('prod'))],
  ['a JSON patch', [{ op: 'add', path: '/spec/valuesFrom', value: [entry('prod')] }]],
])('warns at %s', async (_, patch) => {
  expect(await findingsWith(patch)).toEqual([
    expect.stringMatching(/^warn values-from-replaced apps\/patch.yaml: .*ConfigMap common is no longer read/),
  ]);
});

test('warns of a source from elsewhere only if no entry takes its place', async () => {
  expect(await findingsWith(merging(entry('prod')), entry('passwords', 'Secret'))).toEqual([
    expect.stringContaining('Secret passwords is no longer read'),
  ]);
  expect(await findingsWith(merging(entry('prod')), entry('staging'))).toEqual([]);
});

test.each([
  ['repeats the entry', merging(entry('common'), entry('prod'))],
  ['appends', [{ op: 'add', path: '/spec/valuesFrom/-', value: entry('prod') }]],
  ['says that it replaces', [{ op: 'replace', path: '/spec/valuesFrom', value: [entry('prod')] }]],
])('passes a patch that %s', async (_, patch) => {
  expect(await findingsWith(patch)).toEqual([]);
});
