import { expect, test } from 'vitest';
import { patched, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('patch-alias-expansion');
const doubling = (times) =>
  `- &a0 [x]\n${Array.from({ length: times }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]\n`).join('')}`;

test.each([
  ['an alias inside its own anchor', patched('- &a [*a]'), /^deny:1: this alias is inside/],
  ['aliases of aliases', patched(doubling(40)), /^deny:\d+: aliases expand/],
  [
    'many aliases of a long string',
    patched(`- &a ${'x'.repeat(100_000)}\n${'- *a\n'.repeat(200)}`),
    /^deny:\d+: aliases expand/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a few doublings', patched(doubling(5))],
  ['a redefined anchor', patched('- &a [&a b, *a]')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));
