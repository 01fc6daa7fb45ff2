import { expect, test } from 'vitest';
import { apps, configMap, findingsIn, kustomization, release, source } from '../../support/small-fleet.js';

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

test.each(['cluster-apps-mail', 'rook-ceph-cluster', 'runner-config'])(
  'is not silenced by %s, which is unchecked and shares a word with it',
  async (name) => {
    const files = {
      'clusters/prod/all.yaml': [
        source('remote', { namespace: 'flux-system' }),
        kustomization(name, { sourceRef: { kind: 'OCIRepository', name: 'remote' } }),
        kustomization('jobs', { dependsOn: [{ name: 'cluster-apps-runner' }] }),
      ],
      'jobs/all.yaml': configMap('jobs'),
    };
    expect(await findingsIn(files)).toEqual([expect.stringMatching(/^warn dependency-missing/)]);
  },
);

test('a Kustomization that fails silences it only where a file of its source may hold the object', async () => {
  const rulesBeside = async (files) => {
    const all = { ...waiting({ name: 'cache' }), 'clusters/prod/disks.yaml': kustomization('disks'), ...files };
    return (await findingsIn(all)).map((finding) => finding.split(' ')[1]);
  };
  expect(await rulesBeside({})).toEqual(['dependency-missing', 'kustomization-path']);
  expect(await rulesBeside({ 'disk/all.yaml': release('cache') })).toEqual(['kustomization-path']);
  expect(await rulesBeside({ 'disk/all.yaml': release('${APP}') })).toEqual(['kustomization-path']);
  expect(await rulesBeside({ 'disks/all.yaml': 'metadata: { name: cache' })).toEqual(['build-file-invalid']);
});

test("a release in a Kustomization that fails is not taken for that Kustomization's name", async () => {
  const files = {
    ...waiting({ name: 'cache' }),
    'clusters/prod/cache.yaml': kustomization('cache'),
    'cash/all.yaml': release('cache'),
  };
  expect(await findingsIn(files)).toEqual([expect.stringMatching(/^deny kustomization-path/)]);
});

test('passes a dependency that is there', async () => {
  expect(await findingsIn(waiting({ name: 'db-1' }))).toEqual([]);
});
