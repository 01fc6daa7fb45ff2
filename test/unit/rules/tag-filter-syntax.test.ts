import { expect, test } from 'vitest';
import { findings, imagePolicy, imageRepository, ociRepository } from '../../support/rules.js';

const check = (object) => findings('tag-filter-syntax', object, { fromFile: true });

test.each([
  ['deny spec.filterTags.pattern: .*for any characters', imagePolicy({ filterTags: { pattern: '*-alpine' } })],
  ['deny spec.exclusionList.1.: .*lookaround', imageRepository({ exclusionList: ['a', '^(?!v)'] })],
  ['deny spec.ref.semverFilter', ociRepository({ ref: { semver: '*', semverFilter: '(rc' } })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  imagePolicy({ filterTags: { pattern: '^(?P<a>x)-(?<b>y)$' } }),
  imagePolicy({ filterTags: { pattern: '(?P<a>x)|(?P<a>y)' } }),
  imagePolicy({ filterTags: { pattern: '(${OPEN}' } }),
  ociRepository({ ref: { tag: 'a', semverFilter: '(rc' } }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
