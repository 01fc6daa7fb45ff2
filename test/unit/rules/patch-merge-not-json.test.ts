import { expect, test } from 'vitest';
import { patched, reporterFor, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-merge-not-json');
const withSpec = (line) => patched(`${WEB_HEADER}spec:\n  ${line}`);

test.each([
  ['an empty key', withSpec('"": a'), /^deny:6: a key is empty/],
  ['a list as a key', withSpec('[a]: b'), /^deny:6: /],
  ['a wrong tag', withSpec('a: !!int b'), /^deny:6: .*tag !!int/],
  ['an empty key in a list', withSpec('a: [{"": b}]'), /^warn:6: /],
  ['a number as a key', withSpec('9000: a'), /^warn:6: the key "9000" is not a string/],
  ['infinity', withSpec('a: [.inf]'), /^warn:6: JSON has no/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['quoted forms', withSpec('"9000": ".inf"')],
  ['a key that only YAML 1.1 reads as a boolean', withSpec('on: a')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
