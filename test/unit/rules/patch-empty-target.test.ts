import { expect, test } from 'vitest';
import { patched, reporterFor, SCALE, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-empty-target');

test.each([
  ['no condition', patched(SCALE, {}), /^warn: an empty target/],
  ['empty and unknown keys', patched(SCALE, { name: '', labelSelector: ' ', Kind: 'A' }), /^warn: an empty target/],
  ['deleting everything', patched(`$patch: delete\n${WEB_HEADER}`, { name: '.*' }), /^warn: .*deletes them all/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['an explicit match of all', patched(SCALE, { name: '.*' })],
  ['one condition', patched(SCALE, { labelSelector: 'a' })],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('in a file, a variable is a condition', () => {
  expect(report(patched(SCALE, { name: '${APP}' }), { fromFile: true })).toBe('');
});
