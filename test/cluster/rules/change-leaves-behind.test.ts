import { expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { APPS_FILE, apps, configMap, kustomization } from '../../support/small-fleet.js';

const keeping = (spec = { prune: false }) => ({
  ...apps(configMap('a'), configMap('b'), configMap('c')),
  [APPS_FILE]: kustomization('apps', spec),
});

test('one finding names all that stays', async () => {
  expect(await verdictOnChange(keeping(), { 'apps/all.yaml': configMap('a') })).toEqual([
    expect.stringMatching(/^warn change-leaves-behind: .* keeps ConfigMap b, ConfigMap c; .* @ prune: false$/),
  ]);
});

test.each([
  [{ prune: false }, 1],
  [{ deletionPolicy: 'Orphan' }, 1],
  [{ suspend: true }, 1],
  [{ prune: false, deletionPolicy: 'Delete' }, 0],
])('a removed Kustomization with %j', async (spec, count) => {
  expect(await verdictOnChange(keeping(spec), { [APPS_FILE]: configMap('other') })).toHaveLength(count);
});

test('what a renamed Kustomization takes over is not left', async () => {
  expect(await verdictOnChange(keeping(), { [APPS_FILE]: kustomization('shop', { path: './apps' }) })).toEqual([]);
});
