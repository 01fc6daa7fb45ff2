import { expect, test } from 'vitest';
import { findings, flux1Release } from '../../support/rules.js';

const values = { app: { image: 'acme/app', tag: 1.3 }, init: [{ image: 'acme/init' }] };
const check = (path, spec, options) =>
  findings(
    'flux1-path-no-string',
    flux1Release({ values, ...spec }, { annotations: { 'tag.fluxcd.io/app': path } }),
    options,
  );

test.each([
  ['app.tag', 'a number'],
  ['app', 'a map'],
  ['app.imag', 'no string'],
  ['spec.values.app.image', 'remove "spec.values."'],
  ['init[0].image', 'into a list'],
  ['init.0.image', 'into a list'],
  ['glob:prod-*', 'filter.fluxcd.io/app'],
])('warns on %s', (path, text) => {
  expect(check(path)).toEqual([expect.stringContaining(text)]);
});

test('passes a string, a malformed path and a fragment', () => {
  expect(check('app.image')).toEqual([]);
  expect(check('$.app')).toEqual([]);
  expect(check('other.image', { chart: undefined }, { fromFile: true })).toEqual([]);
});
