import { expect, test } from 'vitest';
import { findingsOf } from '../../support/check.js';

const automation = (metadata) =>
  `apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImageUpdateAutomation\nmetadata: {name: git, ${metadata}}\n`;
const found = (files) =>
  findingsOf('marker-policy-other-namespace', {
    'app.yaml': 'apiVersion: apps/v1\nkind: Deployment\nimage: a:1 # {"$imagepolicy": "shop:basket"}\n',
    ...files,
  });

test('a marker in any kind is held against automations in other files', async () => {
  expect(await found({ 'a.yaml': automation('namespace: flux-system') })).toEqual([
    '3:12 image: no ImageUpdateAutomation is in "shop" to see this policy; name one in "flux-system"',
  ]);
});

test.each([
  {},
  { 'a.yaml': automation('') },
  { 'a.yaml': automation('namespace: "${TENANT}"') },
  { 'a.yaml': automation('namespace: flux-system'), 'b.yaml': automation('namespace: shop') },
  { 'a.yaml': automation('namespace: default'), 'kustomization.yaml': 'namespace: shop\nresources: [a.yaml]' },
])('silent with %j', async (files) => {
  expect(await found(files)).toEqual([]);
});
