import { expect, test } from 'vitest';
import { findings, flux1Release } from '../../support/rules.js';

const check = (filter, key = 'filter.fluxcd.io/app') =>
  findings('flux1-filter-syntax', flux1Release({}, { annotations: { [key]: filter } }));

test.each([
  'prod-*',
  'glob:v1.*',
  'semver:~1.3',
  'semver: >=1.0<2.0,',
  'regex:(?i)^v\\d{1,3}$',
  'regexp:(?P<n>\\pL)\\z',
  'regexp:[a-\\x{100}]',
  'regexp:',
])('admits %s', (filter) => {
  expect(check(filter)).toEqual([]);
});

test.each([
  'regexp:^(?!a)',
  'regex:(a',
  'regexp:*-prod',
  'regexp:(a)\\1',
  'regexp:a{1001}',
  'regexp:a{3,1}',
  'semver:',
  'semver:prod-*',
])('denies %s', (filter) => {
  expect(check(filter)).toEqual([expect.stringMatching(/^deny .*does not compile/)]);
});

test.each(['fluxcd.io/tag.app', 'flux.weave.works/tag.app'])('reads %s', (key) => {
  expect(check('regexp:(', key)).toEqual([expect.stringContaining(key)]);
});

test.each(['~1.3', 'Semver:1.x', 'glob: prod-*', 'glob:v[0-9]*'])('warns that %s matches no tag', (filter) => {
  expect(check(filter)).toEqual([expect.stringMatching(/^warn .*no tag can match/)]);
});

test.each(['\\pp', '\\Pz', '\\p{greek}'])('only warns on %s, which a newer Go compiles', (pattern) => {
  expect(check(`regexp:${pattern}`)).toEqual([expect.stringMatching(/^warn .*Go 1.25/)]);
});
