import { expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { applying } from '../../support/repository.js';
import { APPS_FILE, configMap, kustomization } from '../../support/small-fleet.js';

const app = (name) => ({
  [`apps/${name}/ks.yaml`]: applying(name, `./apps/${name}/app`),
  [`apps/${name}/app/map.yaml`]: configMap(name),
});
const LIST = 'resources:\n  - basket/ks.yaml\n';
const BEFORE = { [APPS_FILE]: kustomization('apps'), 'apps/kustomization.yaml': LIST, ...app('basket') };

test.each([
  ['a file', {}],
  ['a folder with its own list', { 'apps/search/kustomization.yaml': { resources: ['ks.yaml'] } }],
])('warns once of %s that nothing lists', async (_, more) => {
  expect(await verdictOnChange(BEFORE, { ...app('search'), ...more })).toEqual([
    expect.stringMatching(/^warn change-not-built: nothing here leads to search\/ks.yaml.* @ resources:$/),
  ]);
});

test.each([
  ['is listed', { 'apps/kustomization.yaml': `${LIST}  - search/ks.yaml\n` }],
  ['a comment names', { 'apps/kustomization.yaml': `${LIST}  # - ./search\n` }],
  ['another cluster lists', { 'clusters/test/kustomization.yaml': { resources: ['../../apps/search/ks.yaml'] } }],
])('passes one that %s', async (_, more) => {
  expect(await verdictOnChange(BEFORE, { ...app('search'), ...more })).toEqual([]);
});
