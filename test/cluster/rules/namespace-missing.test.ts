import { expect, test } from 'vitest';
import {
  apps,
  configMap,
  APPS_FILE,
  findingsIn,
  kustomization,
  object,
  release,
  source,
} from '../../support/small-fleet.js';

const inShop = (name) => configMap(name, {}, { namespace: 'shop' });
const namespace = (name) => object('v1', 'Namespace', name, {}, { namespace: undefined });

test('warns once, with the near name', async () => {
  expect(await findingsIn(apps(inShop('one'), inShop('two'), namespace('shops')))).toEqual([
    expect.stringMatching(/^warn namespace-missing apps.*did you mean "shops"/),
  ]);
});

test('points at the targetNamespace that imposes it', async () => {
  expect(
    await findingsIn({ ...apps(configMap('one')), [APPS_FILE]: kustomization('apps', { targetNamespace: 'shop' }) }),
  ).toEqual([expect.stringMatching(/^warn namespace-missing clusters/)]);
});

test("a release's targetNamespace needs createNamespace", async () => {
  const aimed = (spec) => [source('basket'), release('basket', { targetNamespace: 'shop', ...spec })];
  expect(await findingsIn(apps(...aimed({})))).toEqual([expect.stringMatching(/^warn namespace-missing/)]);
  expect(await findingsIn(apps(...aimed({ install: { createNamespace: true } })))).toEqual([]);
});

test('passes a namespace in Git, and a custom resource that may have none', async () => {
  const issuer = object('cert-manager.io/v1', 'ClusterIssuer', 'one', {}, { namespace: 'nowhere' });
  expect(await findingsIn(apps(inShop('one'), namespace('shop'), issuer))).toEqual([]);
});

test('passes a namespace that a bootstrap by Helm usually makes', async () => {
  const user = configMap('one', {}, { namespace: 'cert-manager' });
  expect(await findingsIn(apps(user))).toEqual([expect.stringMatching(/^warn namespace-missing/)]);
  expect(await findingsIn(apps(user, source('flux-instance'), release('flux-instance')))).toEqual([]);
});

test('a Kustomization that fails silences it only where a file of its source may make the namespace', async () => {
  const rulesBeside = async (files) => {
    const all = { ...apps(inShop('one')), 'clusters/prod/disks.yaml': kustomization('disks'), ...files };
    return (await findingsIn(all)).map((finding) => finding.split(' ')[1]).sort();
  };
  const creating = release('disks', { targetNamespace: 'shop', install: { createNamespace: true } });
  const aimed = { 'clusters/prod/disks.yaml': kustomization('disks', { targetNamespace: 'shop' }) };
  expect(await rulesBeside({})).toEqual(['kustomization-path', 'namespace-missing']);
  for (const files of [{ 'disk/all.yaml': namespace('shop') }, { 'disk/all.yaml': creating }, aimed])
    expect(await rulesBeside(files)).toEqual(['kustomization-path']);
});
