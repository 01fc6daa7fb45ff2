import { expect, test } from 'vitest';
import { findings, release, valuesFrom } from '../../support/rules.js';

const check = (first, second, more) =>
  findings('values-target-conflict', release(valuesFrom({ targetPath: first }, { targetPath: second, ...more })));

test.each([
  ['a.b', 'a.b', 'comes later'],
  ['a.b', 'a', 'comes later'],
  ['a', 'a.b', 'needs a map'],
  ['a[0]', 'a.b', 'and this take'],
])('warns on %s then %s', (first, second, text) => {
  expect(check(first, second)).toEqual([expect.stringContaining(`valuesFrom[0].targetPath: valuesFrom[1] ${text}`)]);
});

test('passes siblings and an optional override', () => {
  expect(
    [check('a.b', 'a.c'), check('a[0]', 'a[1]'), check('a\\.b', 'a.b'), check('a', 'a', { optional: true })].flat(),
  ).toEqual([]);
});
