import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findingsOf } from '../../support/check.js';
import { imagePolicy } from '../../support/objects.js';
import { kustomization, mappedRelease } from '../../support/rules.js';

const follower = () => mappedRelease({ app: '$.spec.values.tag' }, { values: { tag: '1' } });
const RELEASE = stringify(follower());
const POLICY = stringify(imagePolicy('shop', 'app'));
const check = (files) => findingsOf('image-policy-deadlock', files);

test.each([
  ['one file', { 'a.yaml': `${RELEASE}---\n${POLICY}` }],
  ['a folder without a kustomization', { 'x/a.yaml': RELEASE, 'x/b.yaml': POLICY }],
  ['one kustomization', { 'a.yaml': RELEASE, 'b.yaml': POLICY, 'kustomization.yaml': 'resources: [a.yaml, b.yaml]' }],
  [
    'a kustomization and its base, which gets its namespace',
    {
      'x/a.yaml': RELEASE,
      'x/kustomization.yaml': 'namespace: shop\nresources: [a.yaml, ../y]',
      'y/b.yaml': stringify(imagePolicy(undefined, 'app')),
      'y/kustomization.yaml': 'resources: [b.yaml]',
    },
  ],
])('warns of a release and its policy in %s', async (_, files) => {
  expect(await check(files)).toEqual([
    expect.stringMatching(/policy.fluxgate.dev\/app.*ImagePolicy shop\/app.*image-fallback/),
  ]);
});

test.each([
  ['two folders', { 'x/a.yaml': RELEASE, 'y/b.yaml': POLICY }],
  ['a folder that lists one', { 'a.yaml': RELEASE, 'b.yaml': POLICY, 'kustomization.yaml': 'resources: [a.yaml]' }],
  ['a folder that lists neither', { 'a.yaml': RELEASE, 'b.yaml': POLICY, 'kustomization.yaml': 'resources: []' }],
  ['two namespaces', { 'a.yaml': RELEASE, 'b.yaml': stringify(imagePolicy('other', 'app')) }],
])('is silent on %s', async (_, files) => {
  expect(await check(files)).toEqual([]);
});

test('is silent with the fallback', async () => {
  const release = follower();
  release.metadata.annotations['fluxgate.dev/image-fallback'] = 'git';
  expect(await check({ 'a.yaml': stringify(release), 'b.yaml': POLICY })).toEqual([]);
});

test('knows markers, once a policy', async () => {
  const operation = '- op: add\n  path: /tag\n  value: v1 # {"$imagepolicy": "shop:app:tag"}\n';
  const patches = [{ target: { kind: 'Thing' }, patch: operation.repeat(2) }];
  const marked = kustomization({ patches }, { annotations: { 'fluxgate.dev/resolve-markers': 'true' } });
  expect(await check({ 'a.yaml': stringify(marked), 'b.yaml': POLICY })).toEqual([
    expect.stringContaining('spec.patches[0].patch'),
  ]);
});
