import { expect, test } from 'vitest';
import { verdictOn, withRelease } from '../../support/charts.js';
import { object } from '../../support/small-fleet.js';

const hooked = (event) => ({ annotations: { 'helm.sh/hook': event } });
const job = (pod, container, event = 'pre-install,pre-upgrade') => {
  const spec = { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a', ...container }], ...pod };
  return object('batch/v1', 'Job', 'migrate', { spec: { template: { spec } } }, hooked(event));
};
const verdictWith = (...objects) => {
  const templates = Object.fromEntries(objects.map((one, position) => [`${position}.yaml`, one]));
  return verdictOn(withRelease({}, { templates }));
};
const NAMED = { name: 'own' };
const MOUNTING = { name: 'a', image: 'a', volumeMounts: [{ name: 'a', mountPath: '/a' }] };

test.each([
  ['ServiceAccount', { serviceAccountName: 'own' }],
  ['ConfigMap', { containers: [MOUNTING], volumes: [{ name: 'a', configMap: NAMED }] }],
  ['Secret', { containers: [MOUNTING], volumes: [{ name: 'a', secret: { secretName: 'own' } }] }],
  ['ConfigMap', {}, { envFrom: [{ configMapRef: NAMED }] }],
  ['Secret', {}, { envFrom: [{ secretRef: NAMED }] }],
  ['ConfigMap', {}, { env: [{ name: 'A', valueFrom: { configMapKeyRef: { ...NAMED, key: 'a' } } }] }],
  ['Secret', {}, { env: [{ name: 'A', valueFrom: { secretKeyRef: { ...NAMED, key: 'a' } } }] }],
])('a %s, unless that is a hook too: %j', async (kind, pod, container) => {
  expect(await verdictWith(job(pod, container), object('v1', kind, 'own'))).toEqual([
    expect.stringMatching(new RegExp(`^warn hook-needs-later-object: .*needs ${kind} own, .*: own$`)),
  ]);
  expect(await verdictWith(job(pod, container), object('v1', kind, 'own', {}, hooked('pre-install')))).toEqual([]);
});

test('passes a later hook, an optional reference, and an object from elsewhere', async () => {
  const secret = object('v1', 'Secret', 'own');
  const taking = (secretRef) => ({ envFrom: [{ secretRef }] });
  expect(await verdictWith(job({}, taking(NAMED), 'post-install,pre-upgrade'), secret)).toEqual([]);
  expect(await verdictWith(job({}, taking({ ...NAMED, optional: true })), secret)).toEqual([]);
  expect(await verdictWith(job({}, taking({ name: 'other' })), secret)).toEqual([]);
});
