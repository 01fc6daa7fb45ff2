import { expect, test } from 'vitest';
import { patched, reporterFor, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-no-effect');

test.each([
  ...['# later', '[]', '{}', 'null', 'kind: List\nitems: []'].map((text) => [
    text,
    patched(text),
    /^warn:1: the patch holds no operation/,
  ]),
  ['a new namespace', patched(`${WEB_HEADER}  namespace: a`), /^warn:5: .*cannot change the name or namespace/],
  ['a bare name', patched(WEB_HEADER, null), /^warn:1: the patch only names/],
  ['replace at the top', patched(`$patch: replace\n${WEB_HEADER}spec: {}`), /^warn:1: .*ignore the patch/],
  ['a test without a value', patched('- {op: test, path: /a}'), /^warn:1: the patch only tests/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a deletion', patched(`$patch: delete\n${WEB_HEADER}`)],
  ['an assertion', patched('- {op: test, path: /a, value: 1}')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
