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
