import { expect, test } from 'vitest';
import { apps, findingsIn, kustomization, object, release, source, UNCHECKED } from '../../support/small-fleet.js';

const issuer = (name) => object('cert-manager.io/v1', 'Issuer', name, { spec: { selfSigned: {} } });
const chart = (name) => [source(name), release(name)];
const withOther = (files, objects) => ({
  ...files,
  'clusters/prod/other.yaml': kustomization('other'),
  'other/all.yaml': objects,
});
const together = apps(...chart('cert-manager'), issuer('one'), issuer('two'));

test('warns once for a group', async () => {
  expect(await findingsIn(together)).toEqual([
    expect.stringMatching(/^warn crd-from-own-release .*HelmRelease cert-manager/),
  ]);
});

test('passes when they are apart, or another release brings the CRDs', async () => {
  expect(await findingsIn(withOther(apps(...chart('cert-manager')), issuer('one')))).toEqual([]);
  expect(await findingsIn(withOther(together, chart('cert-manager-crds')))).toEqual([]);
});

test('passes a resource beside an unrelated release', async () => {
  expect(await findingsIn(apps(...chart('basket'), issuer('one')))).toEqual([]);
});

test('passes when something else may bring the CRDs', async () => {
  expect(await findingsIn(withOther(together, chart('flux-instance')))).toEqual([]);
  expect(await findingsIn({ ...together, ...UNCHECKED })).toEqual([]);
});
