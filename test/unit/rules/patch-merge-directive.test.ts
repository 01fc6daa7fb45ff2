import { expect, test } from 'vitest';
import { patched, reporterFor, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-merge-directive');

test.each([
  [
    'the top',
    patched(`$patch: remove\n${WEB_HEADER}`),
    'deny:1: $patch "remove" is unknown; write delete, replace or merge',
  ],
  ['metadata', patched(`${WEB_HEADER}  $patch:`), /^deny:5: /],
  ['a nested map', patched(`${WEB_HEADER}spec:\n  $patch: Delete`), /^warn:6: /],
  ["kubectl's directives", patched(`${WEB_HEADER}spec:\n  $retainKeys: [a]`), /^warn:6: kustomize does not know/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['known values', patched(`$patch: merge\n${WEB_HEADER}spec:\n  a:\n  - $patch: replace`)],
  ['a JSON patch', patched('- {op: add, path: /a, value: {$patch: b}}')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
