import { expect, test } from 'vitest';
import { patched, reporterFor, SCALE } from '../../support/patch-review.js';

const report = reporterFor('patch-target-selector');
const labels = (labelSelector) => patched(SCALE, { labelSelector });

test.each([
  ['a colon', labels('a: b'), /^deny: .*write key=value, not key: value/],
  ...[
    'a=b c=d',
    'a=b,',
    'a="b"',
    'a=b*',
    'a in b',
    'a in (b c)',
    'a in (b',
    'a in (b,,)',
    '!a=b',
    'a>b',
    'a>=1',
    'A.io/b',
    'a/b/c',
    '=a',
  ].map((text) => [text, labels(text), /^deny: /]),
  [
    'a URL as an annotation value',
    patched(SCALE, { annotationSelector: 'a=https://b' }),
    /^deny: .*cannot be selected/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ...[' ', 'a', '!a, b', 'a==b', 'a.io/B_c != d', 'a=', 'a in ()', 'a notin (b,)', 'in in (in)', 'a<10'].map((text) => [
    text,
    labels(text),
  ]),
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
