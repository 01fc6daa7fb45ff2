import { expect, test } from 'vitest';
import { findings, holder, release, valuesFrom } from '../../support/rules.js';

const others = [holder({ data: { size: '4', 'values.yaml': 'cache:\n  size: 1\n' } })];
const check = (...entries) =>
  findings('values-target-overridden', release(valuesFrom(...entries)), { others, fromFile: true });
const size = { valuesKey: 'size', targetPath: 'cache.size' };

test('warns when a later document has the path', () => {
  expect(check(size, {})).toEqual([expect.stringContaining('valuesFrom[0].targetPath: the document of valuesFrom[1]')]);
});

test('warns when it has a parent of the path that is not a map', () => {
  expect(check({ ...size, targetPath: 'cache.size[0].bytes' }, {})).toHaveLength(1);
});

test('passes the other order, another path and an optional override', () => {
  expect(
    [check({}, size), check({ ...size, targetPath: 'cache.ttl' }, {}), check(size, { optional: true })].flat(),
  ).toEqual([]);
});
