import { expect, test } from 'vitest';
import {
  configMap,
  deployment,
  APPS_FILE,
  findingsIn,
  apps,
  kustomization,
  object,
  withVariables,
} from '../../support/small-fleet.js';

const twice = (second, spec = {}) => ({
  [APPS_FILE]: [kustomization('one', { prune: false }), kustomization('two', spec)],
  'one/all.yaml': configMap('basket'),
  'two/all.yaml': second,
});
const other = (metadata) => configMap('basket', { currency: 'EUR' }, metadata);

test('warns on different content, and on equal content that is pruned', async () => {
  expect(await findingsIn(twice(other()))).toEqual([
    expect.stringMatching(/^warn object-applied-twice two\/all.yaml: .*overwrite each other/),
  ]);
  expect(await findingsIn(twice(configMap('basket')))).toEqual([
    expect.stringMatching(/^warn object-applied-twice .*can delete it/),
  ]);
});

test('passes copies that cannot harm each other', async () => {
  expect(await findingsIn(twice(configMap('basket'), { prune: false }))).toEqual([]);
  expect(
    await findingsIn(twice(other({ annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } }))),
  ).toEqual([]);
  expect(await findingsIn(twice(other(), { kubeConfig: { secretRef: { name: 'edge' } } }))).toEqual([]);
});

test('one Kustomization is not said to collide with itself', async () => {
  const named = withVariables({ APP: 'basket' }, configMap('basket'), configMap('${APP}', { currency: 'EUR' }));
  expect(await findingsIn(named)).toEqual([expect.stringMatching(/^deny substitution-fails .*name of another one/)]);

  const spec = { maxReplicas: 2, scaleTargetRef: { kind: 'Deployment', name: 'basket' } };
  const versions = ['v1', 'v2'].map((version) =>
    object(`autoscaling/${version}`, 'HorizontalPodAutoscaler', 'a', { spec }),
  );
  expect(await findingsIn(apps(deployment('basket'), ...versions))).toEqual([
    expect.stringMatching(/^warn object-applied-twice .*flux-system\/apps also has this object as autoscaling\/v1/),
  ]);
});
