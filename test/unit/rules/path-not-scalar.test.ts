import { expect, test } from 'vitest';
import { findings, mappedRelease } from '../../support/rules.js';

const values = { image: { tag: 1.1, digest: null }, init: [{ image: 'hidden' }, { image: {} }] };
const check = (path, spec = { values }, options) =>
  findings('path-not-scalar', mappedRelease({ app: path }, spec), options);

test.each(['image.tag', 'image.digest', 'image.new', 'init[0].image'])('admits %s', (path) => {
  expect(check(`$.spec.values.${path}`)).toEqual([]);
});

test.each([
  ['image', 'spec.values.image is a map'],
  ['init', 'spec.values.init is a list'],
  ['init[*].image', 'spec.values.init[1].image is a map'],
])('denies %s', (path, text) => {
  expect(check(`$.spec.values.${path}`)).toEqual([expect.stringContaining(text)]);
});

test('a fault that moved in its list is not new', () => {
  const path = '$.spec.values.init[*].image';
  const oldObject = mappedRelease({ app: path }, { values: { init: [{ image: {} }] } });
  expect(check(path, { values }, { oldObject })).toEqual([expect.stringMatching(/^warn/)]);
});

test('denies a path through too many values', () => {
  expect(check('$.spec.values.a[*]', { values: { a: new Array(30_000).fill(0) } })).toEqual([
    expect.stringMatching(/^deny .*more than 20000/),
  ]);
});
