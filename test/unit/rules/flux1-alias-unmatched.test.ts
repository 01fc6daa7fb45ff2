import { expect, test } from 'vitest';
import { findings, flux1Release } from '../../support/rules.js';

const values = { image: 'acme/top', app: { image: { repository: 'acme/app' } }, plain: { port: 1 } };
const check = (annotations, spec, options) =>
  findings('flux1-alias-unmatched', flux1Release({ values, ...spec }, { annotations }), options);

test.each(['filter.fluxcd.io/', 'fluxcd.io/tag.', 'flux.weave.works/tag.'])('%sALIAS needs an image', (prefix) => {
  expect(check({ [`${prefix}chart-image`]: '*', [`${prefix}app`]: '*' })).toEqual([]);
  expect(check({ [`${prefix}deep`]: '*', 'repository.fluxcd.io/deep': 'a.b.image' })).toEqual([]);
  expect(check({ [`${prefix}plain`]: '*' })).toEqual([expect.stringContaining('"chart-image"')]);
});

test.each(['tag', 'registry'])('a %s mapping needs a repository mapping, even for an image found unaided', (role) => {
  expect(check({ [`${role}.fluxcd.io/app`]: 'x' })).toEqual([expect.stringContaining('add repository.fluxcd.io/app')]);
});

test('passes a fragment', () => {
  expect(check({ 'filter.fluxcd.io/x': '*' }, { chart: undefined }, { fromFile: true })).toEqual([]);
});
