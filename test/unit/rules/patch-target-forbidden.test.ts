import { expect, test } from 'vitest';
import { patched, reporterFor, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-target-forbidden');

test.each([
  ['two documents', patched(`${WEB_HEADER}---\n${WEB_HEADER}`, {}), /^deny: a patch with 2 objects/],
  [
    'a list',
    patched('kind: List\nitems: [&a {kind: A, metadata: {name: a}}, *a, *a]'),
    /^deny: a patch with 3 objects/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['no target', patched(`${WEB_HEADER}---\n${WEB_HEADER}`, null)],
  ['empty documents', patched(`---\n${WEB_HEADER}---\n{}\n---\n`)],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
