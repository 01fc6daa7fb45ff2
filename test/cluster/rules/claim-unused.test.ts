import { expect, test } from 'vitest';
import { claim, custom, mounting, pod } from '../../support/references.js';
import { apps, findingsIn, release, source } from '../../support/small-fleet.js';

const unrendered = (values) => [source('web'), release('web', { values })];
const claiming = (claimName) => mounting({ persistentVolumeClaim: { claimName } });

test.each([
  ['a pod with an emptyDir', [mounting({ emptyDir: {} })]],
  ["a pod with a StatefulSet's old claim", [claiming('data-web-0')]],
  ['a backup of it', [pod(), custom('volsync.backube', 'ReplicationSource', 'web', { sourcePVC: 'web-data' })]],
  ['an unrendered chart that is not given it', unrendered({ persistence: { type: 'emptyDir' } })],
])('warns beside %s', async (_, objects) => {
  expect(await findingsIn(apps(claim('web-data'), ...objects))).toEqual([expect.stringMatching(/^warn claim-unused/)]);
});

test.each([
  ['a pod that mounts it', [claiming('web-data')]],
  ['no workload of its name', []],
  ['an unrendered chart that is given it', unrendered({ persistence: { existingVolume: 'web-data' } })],
  ['a template in its place', unrendered({ persistence: { existingClaim: '{{ .Release.Name }}-data' } })],
  ["an operator's resource", [pod(), custom('example.com', 'Machine', 'a', { disks: [{ claimName: 'web-data' }] })]],
])('passes beside %s', async (_, objects) => {
  expect(await findingsIn(apps(claim('web-data'), ...objects))).toEqual([]);
});

test('leaves a mistyped name to reference-missing', async () => {
  expect(await findingsIn(apps(claim('web-data'), claiming('web-dta')))).toEqual([
    expect.stringMatching(/^warn reference-missing/),
  ]);
});
