import { expect, test } from 'vitest';
import { patched, reporterFor, SCALE } from '../../support/patch-review.js';

const report = reporterFor('patch-target-regex');

test.each([
  ['a star', patched(SCALE, { namespace: '*' }), /^deny: .*not a glob; write "\.\*"/],
  ['lookahead', patched(SCALE, { name: '(?!a).*' }), /^deny: .*no lookaround/],
  ['each field', patched(SCALE, { kind: '(a', version: '[' }), /^deny: .*\ndeny: /],
  ['a glob that compiles', patched(SCALE, { name: 'web-*' }), /^warn: .*write "web-\.\*"/],
  ['the target of an empty patch', patched('# later', { name: '*' }), /^warn: /],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ...['web-.*', '(?i)WEB', '\\pL+', 'a)|(b', '(?P<a>x)|(?P<a>y)'].map((name) => [name, patched(SCALE, { name })]),
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('in a file, skips a field with a variable', () => {
  expect(report(patched(SCALE, { name: '*${A}' }), { fromFile: true })).toBe('');
});
