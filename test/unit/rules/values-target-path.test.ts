import { expect, test } from 'vitest';
import { findings, release, valuesFrom } from '../../support/rules.js';

const check = (targetPath, options) => findings('values-target-path', release(valuesFrom({ targetPath })), options);

test.each(['', 'a', 'a.b-c[0][1].d', 'annotations.prometheus\\.io/scrape', 'annotations.checksum/config'])(
  'admits %j',
  (path) => {
    expect(check(path)).toEqual([]);
  },
);

test.each([
  ['.a', '1: the path starts without a key'],
  ['[0]', '1: the path starts without a key'],
  ['a..b', '3: two dots'],
  ['a.', '2: the path ends in a dot'],
  ['a.[0]', '2: an index follows a dot'],
  ['a[0]b', '5: a key follows an index'],
  ['a[0', '2: the bracket is not closed'],
  ['a[-1]', '2: an index is a number'],
  ['a["b"]', '2: Helm has no quoted keys'],
  ['a[65537]', '3: Helm takes no index above'],
  ['a\\', '2: the path ends in a backslash'],
  ['a,b', '2: "," ends the path'],
  ['a=b', '2: "=" ends the path'],
  [`${'a.'.repeat(31)}a`, '62: Helm takes at most 30'],
])('denies %s', (path, text) => {
  expect(check(path)).toEqual([expect.stringContaining(`deny spec.valuesFrom[0].targetPath: at character ${text}`)]);
});

test.each(['$.a', 'spec.values.a', 'Values.a', 'annotations.prometheus.io/scrape', 'a\\\\.b'])(
  'warns on %s',
  (path) => {
    expect(check(path)).toEqual([expect.stringMatching(/^warn/)]);
  },
);

test('a moved fault is old', () => {
  expect(check('a..b', { oldObject: release(valuesFrom({}, { targetPath: 'a..b' })) })).toEqual([
    expect.stringMatching(/^warn/),
  ]);
});

test('waits for substitution in files', () => {
  expect(check('a[${N}]', { fromFile: true })).toEqual([]);
});
