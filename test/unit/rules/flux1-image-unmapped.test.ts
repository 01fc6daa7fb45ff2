import { expect, test } from 'vitest';
import { findings, flux1Release } from '../../support/rules.js';

const check = (values, annotations = { 'fluxcd.io/automated': 'true' }) =>
  findings('flux1-image-unmapped', flux1Release({ values }, { annotations }));
const deep = { jobs: { seeder: { image: { registry: 'r.example.com', repository: 'acme/seeder', tag: 'v1' } } } };

test('gives the annotations to add, and they settle it', () => {
  const [finding] = check(deep);
  const annotations = Object.fromEntries(
    [...finding.matchAll(/(\w+\.fluxcd\.io\/\S+): (\S+)/g)].map((match) => match.slice(1)),
  );
  expect(annotations).toEqual({
    'registry.fluxcd.io/jobs-seeder': 'jobs.seeder.image.registry',
    'repository.fluxcd.io/jobs-seeder': 'jobs.seeder.image.repository',
    'tag.fluxcd.io/jobs-seeder': 'jobs.seeder.image.tag',
  });
  expect(finding).not.toContain('acme');
  expect(check(deep, { 'fluxcd.io/automated': 'true', ...annotations })).toEqual([]);
});

test('reads the older prefix and a string image with a tag beside it', () => {
  expect(check({ a: { b: { image: 'x', tag: 'v1' } } }, { 'flux.weave.works/automated': 'true' })).toEqual([
    expect.stringContaining('a-b: a.b.image and tag.fluxcd.io/a-b: a.b.tag'),
  ]);
});

test('says that an image in a list cannot be mapped', () => {
  expect(check({ init: [{ image: 'x' }] })).toEqual([
    expect.stringMatching(/spec.values.init\[0\].image: .*in a list/),
  ]);
});

test('passes shallow images, non-images and releases that are not automated', () => {
  expect(check({ image: 'x', app: { image: 'y' }, a: { b: { image: { pullPolicy: 'Always' } } } })).toEqual([]);
  expect(check(deep, { 'fluxcd.io/automated': 'false' })).toEqual([]);
});
