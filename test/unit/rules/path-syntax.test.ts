import { expect, test } from 'vitest';
import { findings, mappedRelease } from '../../support/rules.js';

const check = (path, options) => findings('path-syntax', mappedRelease({ app: path }), options);

test.each([
  '$.spec.values.my-app.image',
  "$['spec'].values.init[?(@.name=='a')].image",
  '$.spec.values[*].tag',
  '$.spec.chart.spec.version',
])('admits %s', (path) => {
  expect(check(path)).toEqual([]);
});

test.each([
  ['$.spec.values.a[0', 'at character 18: the bracket is not closed'],
  ['$.image.tag', 'write $.spec.values.image.tag'],
  ['$.values.tag', 'write $.spec.values.tag'],
  ['$.spec.values', 'leads below'],
  ['$', 'leads below'],
  ['$.spec.serviceAccountName', 'leads below'],
  ['$.spec[*].tag', 'leads below'],
  ['$.spec.chart.spec.version.x', 'nothing else of the chart'],
  [null, 'the path is empty'],
  [7, 'not a string'],
])('denies %j', (path, text) => {
  expect(check(path)).toEqual([expect.stringContaining(text)]);
  expect(check(path)[0]).toMatch(/^deny metadata.annotations\["path.fluxgate.dev\/app"\]/);
});

test('waits for substitution in files only', () => {
  expect(check('$.spec.values.${APP}.tag', { fromFile: true })).toEqual([]);
  expect(check('$.spec.values.${APP}.tag')).toHaveLength(1);
});

test('an old fault is a warning, and another with the same message is new', () => {
  const oldObject = mappedRelease({ app: '$.spec.values.a.' });
  expect(check('$.spec.values.a.', { oldObject })).toEqual([expect.stringMatching(/^warn/)]);
  expect(check('$.spec.values.b.', { oldObject })).toEqual([expect.stringMatching(/^deny/)]);
});

test('refuses more aliases than it would set', () => {
  const paths = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`a${n}`, `$.spec.values.a${n}`]));
  expect(findings('path-syntax', mappedRelease(paths))).toEqual([expect.stringContaining('at most 200 aliases')]);
});
