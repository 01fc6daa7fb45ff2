import { expect, test } from 'vitest';
import {
  APPS_FILE,
  deployment,
  findingsIn,
  kustomization,
  object,
  release,
  source,
} from '../../support/small-fleet.js';

const API = deployment('api', { image: 'acme/api:1' });
const setting = (images, { objects = [API], spec, base } = {}) => ({
  [APPS_FILE]: kustomization('apps', spec),
  'apps/kustomization.yaml': { resources: ['../base'], images },
  'base/kustomization.yaml': { resources: ['all.yaml'], ...base },
  'base/all.yaml': objects,
});

test.each([
  [setting([{ name: 'api', newTag: '2' }]), /apps\/kustomization.yaml: .*write "acme\/api"/],
  [setting([], { spec: { images: [{ name: 'other', newTag: '2' }] } }), /clusters.*this build has acme\/api/],
  [setting([{ name: 'acme/api', newTag: '2' }], { objects: [source('a'), release('a')] }), /.*postRenderers/],
])('warns on an entry that sets nothing: %#', async (files, message) => {
  expect(await findingsIn(files)).toEqual([
    expect.stringMatching(new RegExp(`^warn image-selects-nothing ${message.source}`)),
  ]);
});

test.each([
  ['a match', setting([{ name: 'acme/api', newName: 'mirror:5000/api', newTag: '2' }])],
  ['a pattern', setting([{ name: 'acme/.*', newTag: '2' }])],
  ['an unused mirror', setting([{ name: 'other', newName: 'mirror/other' }])],
  [
    'an image that an overlay renames',
    setting([{ name: 'acme/api', newName: 'mirror/api' }], { base: { images: [{ name: 'acme/api', newTag: '2' }] } }),
  ],
  [
    'a field of its own',
    {
      ...setting([{ name: 'acme/api', newTag: '2' }], {
        objects: [object('example.com/v1', 'App', 'a', { spec: { image: 'acme/api' } })],
        base: { configurations: ['fields.yaml'] },
      }),
      'base/fields.yaml': { images: [{ kind: 'App', path: 'spec/image' }] },
    },
  ],
])('passes %s', async (_, files) => {
  expect(await findingsIn(files)).toEqual([]);
});

test('passes a shared entry that one of its builds has a use for', async () => {
  const app = (name) => ({
    [`${name}/kustomization.yaml`]: { resources: ['all.yaml'], components: ['../versions'] },
    [`${name}/all.yaml`]: deployment(name, { image: `acme/${name}:1` }),
  });
  const images = ['one', 'two'].map((name) => ({ name: `acme/${name}`, newTag: '2' }));
  const files = {
    [APPS_FILE]: [kustomization('one'), kustomization('two')],
    'versions/kustomization.yaml': { kind: 'Component', images },
    ...app('one'),
    ...app('two'),
  };
  expect(await findingsIn(files)).toEqual([]);
});
