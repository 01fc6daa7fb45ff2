import { expect, test } from 'vitest';
import { apps, findingsIn, kustomization, release, source } from '../../support/small-fleet.js';

const waiting = (entry) =>
  apps(source('basket'), release('basket', { dependsOn: [entry] }), source('db-1'), release('db-1'));

test.each([
  [{ name: 'cache' }, /^warn dependency-missing .*HelmRelease "cache" in namespace "default"/],
  [{ name: 'db-1', namespace: 'flux-system' }, /^warn dependency-missing .*write namespace: default/],
  [{ name: 'apps', namespace: 'flux-system' }, /^warn dependency-missing .*can depend only on a HelmRelease/],
  [{ name: 'apps' }, /^warn dependency-missing .*a Kustomization has that name/],
  [{ name: 'db-2' }, /^warn dependency-missing (?!.*did you mean)/],
])('warns once on %j', async (entry, finding) => {
  expect(await findingsIn(waiting(entry))).toEqual([expect.stringMatching(finding)]);
});

test('is silent only beside an unchecked Kustomization that could make it', async () => {
  const beside = (name) => ({
    ...waiting({ name: 'cache' }),
    'clusters/prod/remote.yaml': [
      source('remote', { namespace: 'flux-system' }),
      kustomization(name, { sourceRef: { kind: 'OCIRepository', name: 'remote' } }),
    ],
  });
  expect(await findingsIn(beside('gateway-crds'))).toEqual([expect.stringMatching(/^warn dependency-missing/)]);
  expect(await findingsIn(beside('cache-operator'))).toEqual([]);
  expect(await findingsIn(beside('infrastructure'))).toEqual([]);
});

test('passes a dependency that is there', async () => {
  expect(await findingsIn(waiting({ name: 'db-1' }))).toEqual([]);
});
