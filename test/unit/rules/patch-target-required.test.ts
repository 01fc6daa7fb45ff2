import { expect, test } from 'vitest';
import { kustomization, patched, release, reporterFor, SCALE, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-target-required');

test.each([
  ['a missing target', patched(SCALE, null), /^deny: a JSON patch needs a target/],
  ['a null target', kustomization({ patches: [{ patch: SCALE, target: null }] }), /^deny: /],
  [
    'patchesJson6902 without a name',
    release({ patchesJson6902: [{ patch: [{ op: 'remove', path: '/a' }], target: { kind: 'A' } }] }, 'v2beta2'),
    /^deny: .*target.name/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['an empty target', patched(SCALE, {})],
  ['a merge patch', patched(WEB_HEADER, null)],
  ['an empty list', patched('[]', null)],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('a new value keeps the fault old, and a patch of other fields is a new one', () => {
  const oldObject = patched(SCALE, null);
  expect(report(patched(SCALE.replace('3', '4'), null), { oldObject })).toMatch(/^warn: /);
  expect(report(patched('- {op: remove, path: /a}', null), { oldObject })).toMatch(/^deny: /);
});
