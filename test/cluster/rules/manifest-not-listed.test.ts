import { expect, test } from 'vitest';
import { apps, configMap, findingsIn, kustomization } from '../../support/small-fleet.js';

const beside = (extra, comment = '') => ({
  ...apps(configMap('basket')),
  'apps/kustomization.yaml': `resources:\n  - all.yaml\n${comment}`,
  'apps/extra.yaml': extra,
});

test('warns, though a comment names a longer file name', async () => {
  expect(await findingsIn(beside(configMap('prices'), '# - old-extra.yaml\n'))).toEqual([
    expect.stringMatching(/^warn manifest-not-listed apps\/extra.yaml/),
  ]);
});

test('passes a file that a comment names, a patch, and other YAML', async () => {
  expect(await findingsIn(beside(configMap('prices'), '# - ./extra.yaml\n'))).toEqual([]);
  expect(await findingsIn(beside(configMap('basket')))).toEqual([]);
  expect(await findingsIn(beside({ replicas: 2 }))).toEqual([]);
});

test('passes a file that another Kustomization reads', async () => {
  const other = {
    'clusters/prod/other.yaml': kustomization('other'),
    'other/kustomization.yaml': { namePrefix: 'other-', resources: ['../apps/extra.yaml'] },
  };
  expect(await findingsIn({ ...beside(configMap('prices')), ...other })).toEqual([]);
});

test('warns in a subfolder whose other files are listed one by one, and in no other', async () => {
  const files = {
    ...apps(configMap('basket')),
    'apps/kustomization.yaml': { resources: ['all.yaml', './maps/one.yaml'] },
    'apps/maps/one.yaml': configMap('one'),
    'apps/maps/two.yaml': configMap('two'),
    'apps/examples/three.yaml': configMap('three'),
  };
  expect(await findingsIn(files)).toEqual([
    expect.stringMatching(/^warn manifest-not-listed apps\/maps\/two.yaml: \S*apps\/kustomization.yaml does not list/),
  ]);
  expect(await findingsIn({ ...files, 'apps/maps/kustomization.yaml': { resources: ['two.yaml'] } })).toEqual([]);
});

test('warns of a folder whose neighbour is listed, unless it is meant for others', async () => {
  const files = {
    ...apps(configMap('basket')),
    'apps/kustomization.yaml': { resources: ['all.yaml', './one'] },
    'apps/one/kustomization.yaml': { resources: ['map.yaml'] },
    'apps/one/map.yaml': configMap('one'),
    'apps/two/kustomization.yaml': { resources: ['map.yaml'] },
    'apps/two/map.yaml': configMap('two'),
  };
  expect(await findingsIn(files)).toEqual([
    expect.stringMatching(/^warn manifest-not-listed apps\/two\/kustomization.yaml: .*does not list this folder/),
  ]);
  for (const change of [
    { 'apps/kustomization.yaml': 'resources: [all.yaml, one] # not two' },
    { 'apps/two/kustomization.yaml': { resources: ['../one'] } },
    { 'apps/two/map.yaml': kustomization('two') },
    { 'staging/kustomization.yaml': { resources: ['../apps/two'] } },
  ]) {
    expect(await findingsIn({ ...files, ...change })).toEqual([]);
  }
});
