import { expect, test } from 'vitest';
import { patched, patchFindings, release, reporterFor, SCALE, WEB } from '../../support/patch-review.js';

const report = reporterFor('patch-limit');
const withValue = (value) => `- op: add\n  path: /a\n  value: ${value}`;
const nested = (depth, inner) => '['.repeat(depth) + inner + ']'.repeat(depth);

test.each([
  ['a long patch', patched(withValue('x'.repeat(600_000))), /^warn: the patch is longer than 512 KiB/],
  ['deep YAML', patched(withValue('['.repeat(100_000))), /^warn:3: .*deeper than 200/],
  ['deep JSON', patched('['.repeat(100_000)), /^warn:1: .*deeper than 200/],
  ['depth made of aliases', patched(`- &a ${nested(150, 'x')}\n- ${nested(150, '*a')}`), /^warn:2: .*deeper than 200/],
  ['many entries', patched(withValue(`[${'a,'.repeat(30_000)}]`)), /^warn:3: .*more than 20000/],
  ['many documents', patched('a: b\n---\n'.repeat(2000)), /more than 1000 documents/],
  ['much aliased text', patched(`- &a ${'x'.repeat(1000)}\n${'- *a\n'.repeat(100)}`), /aliases add more than 64 KiB/],
  [
    'an expression that repeats much',
    patched(SCALE, { name: '(abcdefghij){1000}'.repeat(9) }),
    /^warn: the expression is too large/,
  ],
  ['a long image name', release({ images: [{ name: 'a+'.repeat(3000) }] }), /^warn: the expression is too large/],
  [
    'many patches, once',
    release({ patches: Array(5000).fill({ patch: SCALE, target: WEB }) }),
    /^warn: [^\n]*rest are skipped[^\n]*$/,
  ],
  [
    'an object too deep to write out',
    release({ patchesStrategicMerge: [JSON.parse(nested(50_000, '1'))] }, 'v2beta1'),
    /^warn: .*nests/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a 400 kB block of text', patched(withValue(`|\n${'    a line of a dashboard\n'.repeat(15_000)}`))],
  ['500 patches', release({ patches: Array(500).fill({ patch: SCALE, target: { name: 'web-[a-z]+' } }) })],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('the patches beside an unchecked one are still checked', () => {
  const object = release({ patches: [{ patch: 'x'.repeat(600_000) }, { patch: SCALE }] });
  expect(patchFindings(object).map(({ rule }) => rule)).toEqual(['patch-limit', 'patch-target-required']);
});
