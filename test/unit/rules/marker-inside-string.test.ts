import { expect, test } from 'vitest';
import { kustomization, patched, patchFindings, release, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('marker-inside-string');
const MARKED = '- op: add\n  path: /a\n  value: a:1 # {"$imagepolicy": "shop:web"}\n';
const withValues = (values) => ({ ...release({}), spec: { values } });
const resolving = (object) => ({ ...object, metadata: { annotations: { 'fluxgate.dev/resolve-markers': 'true' } } });

test.each([
  ['a post-renderer', patched(MARKED), /^warn:3: .*fluxgate.dev\/resolve-markers: "true"/],
  ['a Kustomization', kustomization({ patches: [{ patch: MARKED }] }), /^warn:3: /],
  ['values, even with the annotation', resolving(withValues({ a: MARKED })), /^warn:3: .*field of its own/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a patch with the annotation', resolving(patched(MARKED))],
  ['a mention', withValues({ a: 'see "$imagepolicy"' })],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('points at the string in values, and quotes none of it', () => {
  const [finding] = patchFindings(withValues({ a: [1, { 'b.c': MARKED }] }));
  expect(finding).toMatchObject({ field: ['spec', 'values', 'a', 1, 'b.c'], line: 3, column: 14 });
  expect(finding.message).not.toContain('shop');
});
