import { expect, test } from 'vitest';
import { patched, reporterFor, SCALE, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-duplicate-key');

test.each([
  ['a forgotten dash', patched(`${SCALE}  op: add`), /^warn:4: the key "op" is repeated.*start each operation/],
  ['JSON', patched('[{"op": "add", "path": "/a", "value": {"b": 1, "b": 2}}]'), /^warn:1: the key "b".*keep one/],
  ['a large map', patched(`${WEB_HEADER}spec: {${[...'abcdefghijklmnopa']}}`), /^warn:5: the key "a"[^\n]*$/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a key that overrides a merged one', patched(`${WEB_HEADER}spec: {<<: {a: 1}, a: 2}`)],
  ['two operations', patched(SCALE + SCALE)],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
