import { expect, test } from 'vitest';
import { configMap, APPS_FILE, findingsIn, kustomization, object } from '../../support/small-fleet.js';

const files = (entry, ...others) => ({
  [APPS_FILE]: [
    kustomization('apps', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings', ...entry }] } }),
    ...others,
  ],
  'apps/all.yaml': configMap('basket', { region: '${REGION}' }),
});

test('says where the source is instead, and blames no variable', async () => {
  expect(await findingsIn(files({}, configMap('settings')), { fluxVersion: '2.9' })).toEqual([
    expect.stringMatching(/^warn variable-source-missing .*it is in "default".*create it in "flux-system"/),
  ]);
});

test('passes an optional source, and a sealed one', async () => {
  expect(await findingsIn(files({ optional: true }))).toEqual([]);
  const sealed = object('bitnami.com/v1alpha1', 'SealedSecret', 'settings', {}, { namespace: 'flux-system' });
  expect(await findingsIn(files({ kind: 'Secret' }, sealed))).toEqual([]);
});
