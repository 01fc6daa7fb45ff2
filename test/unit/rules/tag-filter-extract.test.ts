import { expect, test } from 'vitest';
import { findings, imagePolicy } from '../../support/rules.js';

const extracting = (extract, policy = { numerical: {} }) =>
  imagePolicy({ policy, filterTags: { pattern: '^main-(?P<ts>[0-9]+)$', extract } });
const check = (object) => findings('tag-filter-extract', object, { fromFile: true });

test.each([
  ['deny spec.filterTags.extract: .*no group "time"; write ".ts"', extracting('$time')],
  ['deny .*no group "2"', extracting('$2')],
  ['deny .*write "..1.x"', extracting('$1x')],
  ['warn .*no group "time"', extracting('$time', { alphabetical: {} })],
  ['warn .*no group "time"', extracting('$ts.$time')],
  ['warn .*rank alike', extracting('ts')],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  extracting('$ts'),
  extracting('$1'),
  extracting('$0'),
  extracting(''),
  extracting('$${ts}'),
  imagePolicy({ filterTags: { pattern: '(', extract: '$a' } }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
