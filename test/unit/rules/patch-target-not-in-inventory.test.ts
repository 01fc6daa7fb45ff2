import { expect, test } from 'vitest';
import { patched, release, reporterFor, SCALE, WEB, WEB_HEADER } from '../../support/patch-review.js';

const report = reporterFor('patch-target-not-in-inventory');
const entries = [
  { id: 'shop_web_apps_Deployment', v: 'v1' },
  { id: '_system__web_rbac.authorization.k8s.io_ClusterRole', v: 'v1' },
];
const installed = (object) => ({ ...object, status: { inventory: { entries } } });

test('without an old object, compares a stored or saved release with its own status', () => {
  const object = patched(SCALE, { kind: 'Job' });
  expect(report(installed(object), { fromFile: true })).toMatch(/^warn: this selects none/);
  expect(report(object, { fromFile: true })).toBe('');
  expect(report(installed(object))).toMatch(/^warn: this selects none/);
});

test.each([
  ['has yet to see the spec', { observedGeneration: 1 }],
  ['is upgrading', { conditions: [{ type: 'Ready', status: 'Unknown' }] }],
  ['failed to upgrade', { conditions: [{ type: 'Ready', status: 'False' }] }],
])('says nothing of a stored release while Flux %s', (_, status) => {
  const object = installed(patched(SCALE, { kind: 'Job' }));
  object.metadata.generation = 2;
  expect(report({ ...object, status: { ...object.status, observedGeneration: 2, ...status } })).toBe('');
});

const update = (object, before = release({})) => report(object, { oldObject: installed(before) });

test.each([
  { kind: 'Job' },
  { name: 'we' },
  { name: 'api-.*' },
  { group: 'batch' },
  { version: 'v2' },
  { kind: 'Deployment', namespace: 'other' },
  { kind: 'Service', name: 'web' },
])('warns of a new patch for %j', (target) => {
  expect(update(patched(SCALE, target))).toMatch(/^warn: this selects none/);
});

test.each([
  WEB,
  { name: 'w.*' },
  { namespace: 'shop' },
  { namespace: 'default' },
  { name: 'system:web' },
  { labelSelector: 'a=b' },
  { name: '(' },
])('is silent on a new patch for %j', (target) => {
  expect(update(patched(SCALE, target))).toBe('');
});

test('compares a merge patch without a target by its kind and name', () => {
  expect(update(patched(WEB_HEADER, null))).toBe('');
  expect(update(patched(WEB_HEADER.replace('web', 'api'), null))).toMatch(/^warn: /);
});

test('warns only when the patch changed', () => {
  const before = patched(SCALE, { kind: 'Job' });
  expect(update(installed(before), before)).toBe('');
  expect(update(patched(SCALE.replace('3', '4'), { kind: 'Job' }), before)).toMatch(/^warn: /);
});

test('knows that the inventory shows objects after patching', () => {
  const target = { name: 'old' };
  expect(update(patched(SCALE, target), patched(`$patch: delete\n${WEB_HEADER}`, target))).toBe('');
  expect(update(patched(SCALE, target), patched('- {op: add, path: /metadata/name, value: web}', target))).toBe('');
});
