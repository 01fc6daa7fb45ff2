import { expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { applying, buildFindings } from '../../support/repository.js';
import { configMap, object } from '../../support/small-fleet.js';

const ENTRY = 'clusters/prod/all.yaml';
const HOME = { namespace: 'flux-system' };
const stuckIn = (files, flags) => buildFindings('depends-on-deadlock', files, flags);
const part = (name, spec) => applying(name, `./${name}`, spec);
const after = (...names) => ({ dependsOn: names.map((name) => ({ name })) });
const source = (type, kind, spec) => object(type, kind, 'base', { spec }, HOME);

const fromBucket = { sourceRef: { kind: 'Bucket', name: 'base' } };
const bucket = source('source.toolkit.fluxcd.io/v1', 'Bucket', {
  interval: '1m',
  bucketName: 'a',
  endpoint: '127.0.0.1:1',
});
const generator = source('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', {
  sources: [{ alias: 'git', kind: 'GitRepository', name: 'flux-system' }],
  artifacts: [{ name: 'base', copy: [{ from: '@git/base/**', to: '@artifact/base/' }] }],
});
const fromGenerator = { sourceRef: { kind: 'ExternalArtifact', name: 'base' } };
const fleet = (parts, ...made) => ({
  [ENTRY]: parts,
  'apps/all.yaml': made,
  'base/map.yaml': configMap('base'),
  'middle/map.yaml': configMap('middle'),
});

const STUCK = {
  "it makes the dependency's source": fleet([part('apps', after('base')), part('base', fromBucket)], bucket),
  'it makes the generator of that source': fleet([part('apps', after('base')), part('base', fromGenerator)], generator),
  'it makes the dependency': fleet([part('apps', after('base'))], part('base')),
  'it does so through another': fleet([part('apps', after('middle')), part('middle', after('base'))], part('base')),
  'its parent waits for it': fleet([part('apps', { wait: true })], part('base', after('apps'))),
};

test.each(Object.entries(STUCK))('one finding when %s', async (_, files) => {
  expect(await stuckIn(files)).toEqual([expect.stringMatching(/^warn .*on a new cluster/)]);
});

test.each(Object.entries(STUCK))('with a base, the new order is found when %s', async (_, files) => {
  const [first, ...others] = files[ENTRY];
  const unordered = { ...first, spec: { ...first.spec, dependsOn: undefined, wait: undefined } };
  const root = await changed({ ...files, [ENTRY]: [unordered, ...others] }, { [ENTRY]: files[ENTRY] });
  expect(await stuckIn(root, { base: 'HEAD' })).toHaveLength(1);
});

test('with a base, a change of source is found', async () => {
  const before = fleet([part('apps', after('base')), part('base')], generator);
  const root = await changed(before, { [ENTRY]: [part('apps', after('base')), part('base', fromGenerator)] });
  expect(await stuckIn(root, { base: 'HEAD' })).toHaveLength(1);
});

test.each([
  [
    'the user of a source waits for its maker',
    fleet([part('apps'), part('base', { ...fromBucket, ...after('apps') })], bucket),
  ],
  ['a child depends on a parent that does not wait', fleet([part('apps')], part('base', after('apps')))],
  ['another makes the source too', fleet([part('apps', after('base')), part('base', fromBucket), bucket], bucket)],
  ['dependsOn alone forms the cycle', fleet([part('apps', after('base')), part('base', after('apps'))], bucket)],
  [
    'the maker is itself read from the source, which bootstrap has therefore made',
    fleet([part('apps', { ...fromGenerator, ...after('base') }), part('base', fromGenerator)], generator),
  ],
])('is silent when %s', async (_, files) => {
  expect(await stuckIn(files)).toEqual([]);
});
