import { expect, test } from 'vitest';
import { kustomization, patched, patchFindings, reporterFor, SCALE, WEB } from '../../support/patch-review.js';

const report = reporterFor('patch-operation');

test.each([
  ['a synonym', patched('- op: delete\n  path: /a'), 'deny:1: op "delete" is unknown; write remove'],
  ['a capital', patched('[{"op": "Add", "path": "/a"}]'), 'deny:1: op "Add" is unknown; write add'],
  [
    'every fault',
    patched('- value: 1\n- op: copy\n  path: 3'),
    /^deny:1: .*no op.*\ndeny:1: .*no path.*\ndeny:2: .*no from.*\ndeny:3: path is not a string/,
  ],
  ['a stray dash', patched(`${SCALE}-`), /^deny:4: an operation is empty/],
  ['a scalar for the whole object', patched('- {op: replace, path: "", value: 1}'), /^deny:1: an empty path/],
  ['a missing value', patched('- {op: add, path: /a}'), /^warn:1: add has no value/],
  [
    'a value that lost its indentation',
    patched('- op: add\n  path: /a\n  value:\n  b: c'),
    /^warn:4: this key is ignored/,
  ],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['an explicit null', patched('- {op: add, path: /a, value: null}')],
  ['a member that is ignored', patched('- {op: remove, path: /a, reason: unused}')],
  ['an op that a later key overrides', patched('- {op: bogus, <<: {op: remove}, path: /a}')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('points at the operation in patchesJson6902', () => {
  const patch = [
    { op: 'remove', path: '/a' },
    { op: 'move', path: '/b' },
  ];
  const [finding] = patchFindings(kustomization({ patchesJson6902: [{ patch, target: WEB }] }, 'v1beta2'));
  expect(finding).toMatchObject({ field: ['spec', 'patchesJson6902', 0, 'patch', 1], severity: 'deny' });
  expect(finding.line).toBeUndefined();
});

test('the same wrong op on another path is a new fault', () => {
  const oldObject = patched('- op: delete\n  path: /a');
  expect(report(patched(`${SCALE}- op: delete\n  path: /a`), { oldObject })).toMatch(/^warn:4: /);
  expect(report(patched('- op: delete\n  path: /b'), { oldObject })).toMatch(/^deny:1: /);
});
