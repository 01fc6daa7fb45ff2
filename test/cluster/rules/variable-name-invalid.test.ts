import { expect, test } from 'vitest';
import { configMap, APPS_FILE, findingsIn, kustomization, withVariables } from '../../support/small-fleet.js';

const fromSettings = (metadata) => ({
  [APPS_FILE]: [
    configMap('settings', { 'values.yaml': 'a' }, { namespace: 'flux-system' }),
    kustomization('apps', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } }),
  ],
  'apps/all.yaml': configMap('basket', { a: 'a' }, metadata),
});

test('denies an unused key, inline or in a source', async () => {
  expect(await findingsIn(withVariables({ '1ST': 'a' }, configMap('basket')))).toEqual([
    expect.stringMatching(/^deny variable-name-invalid clusters.*"1ST"/),
  ]);
  expect(await findingsIn(fromSettings())).toEqual([
    expect.stringMatching(/^deny variable-name-invalid .*"values.yaml"/),
  ]);
});

test('passes when every object opts out', async () => {
  expect(await findingsIn(fromSettings({ labels: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } }))).toEqual(
    [],
  );
});
