import { expect, test } from 'vitest';
import { apps, APPS_FILE, configMap, findingsIn, kustomization, release, source } from '../../support/small-fleet.js';

const patch = (target) => ({ target, patch: '- { op: add, path: /metadata/labels, value: { tier: web } }' });
const patched = (target, ...objects) => ({
  ...apps(...objects),
  'apps/kustomization.yaml': { resources: ['all.yaml'], patches: [patch(target)] },
});

test("sends a patch for a chart's object to postRenderers", async () => {
  expect(await findingsIn(patched({ kind: 'Deployment' }, source('basket'), release('basket')))).toEqual([
    expect.stringMatching(/^warn patch-selects-nothing apps\/kustomization.yaml: .*postRenderers/),
  ]);
});

test("gives the near name, in a Flux Kustomization's patch too", async () => {
  const files = {
    ...apps(configMap('basket')),
    [APPS_FILE]: kustomization('apps', { patches: [patch({ name: 'baskt' })] }),
  };
  expect(await findingsIn(files)).toEqual([
    expect.stringMatching(/^warn patch-selects-nothing clusters.*did you mean "basket"/),
  ]);
});

test('passes a default for all releases', async () => {
  expect(await findingsIn(patched({ kind: 'HelmRelease' }, configMap('basket')))).toEqual([]);
});

const twoFolders = { 'one/all.yaml': configMap('one'), 'two/all.yaml': configMap('two') };
const byComponent = (target) => ({
  ...twoFolders,
  [APPS_FILE]: ['one', 'two'].map((name) => kustomization(name, { components: ['../shared'] })),
  'shared/kustomization.yaml': {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    patches: [patch(target)],
  },
});
const byParent = (target) => {
  const operation = { op: 'add', path: '/spec/patches', value: [patch(target)] };
  const patches = [{ target: { kind: 'Kustomization' }, patch: JSON.stringify([operation]) }];
  return {
    ...twoFolders,
    [APPS_FILE]: kustomization('teams', { patches }),
    'teams/all.yaml': [kustomization('one'), kustomization('two')],
  };
};

test.each([
  ['a component', byComponent],
  ['a parent', byParent],
])('a patch that %s shares must miss in every build', async (_, shared) => {
  expect(await findingsIn(shared({ name: 'two' }))).toEqual([]);
  expect(await findingsIn(shared({ name: 'three' }))).toEqual([expect.stringMatching(/^warn patch-selects-nothing/)]);
});

test('passes a patch for the controllers that flux bootstrap is yet to write', async () => {
  const config = { resources: ['gotk-components.yaml'], patches: [patch({ kind: 'Deployment' })] };
  const files = {
    ...apps(configMap('basket')),
    'clusters/prod/flux-system/gotk-components.yaml': '# To be generated.\n',
    'clusters/prod/flux-system/kustomization.yaml': config,
  };
  expect(await findingsIn(files)).toEqual([]);
});

test('names the object whose name is a part of the target, before it thinks of a chart', async () => {
  const files = patched({ kind: 'ConfigMap', name: 'api-server' }, configMap('api'), source('a'), release('a'));
  expect(await findingsIn(files)).toEqual([expect.stringMatching(/did you mean "api"/)]);
});
