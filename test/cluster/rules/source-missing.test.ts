import { expect, test } from 'vitest';
import { chart } from '../../support/charts.js';
import {
  apps,
  APPS_FILE,
  findingsIn,
  kustomization,
  object,
  release,
  source,
  UNCHECKED,
} from '../../support/small-fleet.js';

test.each([
  ['nothing', [], /create it, correct the name/],
  ['a near name', [source('baskets')], /did you mean "baskets"/],
  ['another namespace', [source('basket', { namespace: 'flux-system' })], /write namespace: flux-system/],
])('%s', async (_, others, advice) => {
  const findings = await findingsIn(apps(release('basket'), ...others));
  expect(findings).toEqual([expect.stringMatching(/^warn source-missing/)]);
  expect(findings[0]).toMatch(advice);
});

test('a file that nothing lists gives one finding', async () => {
  const files = {
    ...apps(release('basket')),
    'apps/source.yaml': source('basket'),
    'apps/kustomization.yaml': { resources: ['all.yaml'] },
  };
  expect(await findingsIn(files)).toEqual([
    expect.stringMatching(/^warn source-missing apps\/all.yaml: .*apps\/source.yaml, which/),
  ]);
});

test('beside an unchecked Kustomization it needs a look-alike', async () => {
  expect(await findingsIn({ ...apps(release('basket')), ...UNCHECKED })).toEqual([]);
  expect(await findingsIn({ ...apps(release('basket'), source('baskets')), ...UNCHECKED })).toEqual([
    expect.stringMatching(/^warn source-missing/),
  ]);
});

test('nothing follows from a Kustomization that fails', async () => {
  const files = {
    ...apps(release('basket'), source('baskets')),
    'clusters/prod/sources.yaml': kustomization('sources'),
  };
  expect(await findingsIn(files)).toEqual([expect.stringMatching(/^deny kustomization-path/)]);
});

test("passes an ArtifactGenerator's artifact, and a release on another cluster", async () => {
  const generator = object('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'all', {
    spec: {
      sources: [{ alias: 'git', kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' }],
      artifacts: [{ name: 'basket', copy: [{ from: '@git/chart/**', to: '@artifact/' }] }],
    },
  });
  const chartRef = { kind: 'ExternalArtifact', name: 'basket' };
  expect(await findingsIn({ ...apps(generator, release('basket', { chartRef })), ...chart({}, 'chart') })).toEqual([]);
  const remote = kustomization('apps', { kubeConfig: { secretRef: { name: 'edge' } } });
  expect(await findingsIn({ ...apps(release('basket')), [APPS_FILE]: remote })).toEqual([]);
});

test("passes the root's source of another kind, where Flux's chart makes it", async () => {
  const sourceRef = { kind: 'OCIRepository', name: 'flux-system', namespace: 'flux-system' };
  const user = release('basket', { chartRef: sourceRef });
  expect(await findingsIn(apps(user))).toEqual([expect.stringMatching(/belongs to a GitRepository/)]);
  expect(await findingsIn(apps(user, source('flux-instance'), release('flux-instance')))).toEqual([]);
});

test("knows what a ResourceSet lists, Flux's own release too", async () => {
  const resources = [source('basket'), source('flux-instance'), release('flux-instance')];
  const set = object('fluxcd.controlplane.io/v1', 'ResourceSet', 'all', { spec: { resources } });
  const chartRef = { kind: 'OCIRepository', name: 'flux-system', namespace: 'flux-system' };
  expect(await findingsIn(apps(set, source('baskets'), release('basket'), release('shop', { chartRef })))).toEqual([]);
});
