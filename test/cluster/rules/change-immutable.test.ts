import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { RELEASE_FILE, releaseOf, withRelease } from '../../support/charts.js';
import { startControlPlane } from '../../support/control-plane.js';
import { definitionOf } from '../../support/refusals.js';
import { APPS_FILE, apps, kustomization, object } from '../../support/small-fleet.js';

let plane;
beforeAll(async () => (plane = await startControlPlane()));
afterAll(() => plane?.stop());

const pod = (app, spec, container) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'a', image: 'a:1', ...container }], ...spec },
});
const workload = (kind, app, spec) => [
  'apps/v1',
  kind,
  { spec: { selector: { matchLabels: { app } }, template: pod(app), ...spec } },
];
const claim = (spec) => ({ accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec });
const size = (storage) => ({ resources: { requests: { storage } } });
const set = (spec, ofClaim) =>
  workload('StatefulSet', 'a', {
    serviceName: 'a',
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim(ofClaim) }],
    ...spec,
  });
const job = (container, spec) => [
  'batch/v1',
  'Job',
  { spec: { template: pod('a', { restartPolicy: 'Never' }, container), ...spec } },
];
const binding = (kind, roleRef) => [
  'rbac.authorization.k8s.io/v1',
  kind,
  { roleRef: { kind: 'ClusterRole', name: 'view', ...roleRef } },
];
const core = (kind, rest) => ['v1', kind, rest];
const service = (spec) => core('Service', { spec: { ports: [{ port: 80 }], ...spec } });
const ownClaim = (spec) => core('PersistentVolumeClaim', { spec: claim(spec) });
const volume = (spec) =>
  core('PersistentVolume', {
    spec: { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Gi' }, nfs: { server: 'a', path: '/a' }, ...spec },
  });
const rolling = (strategy) => workload('Deployment', 'a', { strategy });
const RECREATE = rolling({ type: 'Recreate' });
const storage = (rest) => ['storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/a', ...rest }];
const SEALED = { immutable: true, data: { a: 'YQ==' } };

const CHANGES = {
  ...Object.fromEntries(
    ['Deployment', 'DaemonSet', 'ReplicaSet', 'StatefulSet'].map((kind) => [
      `the selector of a ${kind}`,
      [workload(kind, 'a'), workload(kind, 'b')],
    ]),
  ),
  replicas: [workload('Deployment', 'a'), workload('Deployment', 'a', { replicas: 2 })],
  "a claim template's size": [set(), set({}, size('2Gi'))],
  'the same size in another unit': [set(), set({}, size('1024Mi'))],
  "a claim template's default, written out": [set(), set({}, { volumeMode: 'Filesystem' })],
  serviceName: [set(), set({ serviceName: 'b' })],
  podManagementPolicy: [set(), set({ podManagementPolicy: 'Parallel' })],
  'its default': [set(), set({ podManagementPolicy: 'OrderedReady' })],
  "a Job's image": [job(), job({ image: 'a:2' })],
  "a Job's empty list and default": [job(), job({ env: [], imagePullPolicy: 'IfNotPresent' })],
  "a Job's parallelism": [job(), job({}, { parallelism: 2 })],
  completionMode: [job({}, { completions: 1 }), job({}, { completions: 1, completionMode: 'Indexed' })],
  'an immutable ConfigMap': [core('ConfigMap', SEALED), core('ConfigMap', { ...SEALED, data: { a: 'b' } })],
  'making it mutable': [core('ConfigMap', SEALED), core('ConfigMap', { ...SEALED, immutable: false })],
  'making it immutable': [core('ConfigMap', {}), core('ConfigMap', SEALED)],
  'an immutable Secret': [core('Secret', SEALED), core('Secret', { immutable: true, stringData: { a: 'b' } })],
  'the same in stringData': [core('Secret', SEALED), core('Secret', { immutable: true, stringData: { a: 'a' } })],
  "a Secret's type": [core('Secret', {}), core('Secret', { type: 'example.com/own' })],
  'its default type': [core('Secret', {}), core('Secret', { type: 'Opaque' })],
  ...Object.fromEntries(
    ['RoleBinding', 'ClusterRoleBinding'].map((kind) => [
      `the role of a ${kind}`,
      [binding(kind), binding(kind, { name: 'edit' })],
    ]),
  ),
  "a role's default group": [binding('RoleBinding'), binding('RoleBinding', { apiGroup: 'rbac.authorization.k8s.io' })],
  'making a Service headless': [service(), service({ clusterIP: 'None' })],
  "a Service's type": [service(), service({ type: 'NodePort' })],
  "a claim's class": [ownClaim({ storageClassName: 'a' }), ownClaim({ storageClassName: 'b' })],
  "a claim's first class": [ownClaim(), ownClaim({ storageClassName: 'b' })],
  "a claim's access": [ownClaim(), ownClaim({ accessModes: ['ReadWriteMany'] })],
  "a claim's mode": [ownClaim(), ownClaim({ volumeMode: 'Block' })],
  "a claim's volume": [ownClaim({ volumeName: 'a' }), ownClaim({ volumeName: 'b' })],
  "a claim's first volume": [ownClaim(), ownClaim({ volumeName: 'b' })],
  "a claim's size in another unit": [ownClaim(), ownClaim(size('1024Mi'))],
  "a volume's server": [volume(), volume({ nfs: { server: 'b', path: '/a' } })],
  "a volume's kind": [volume(), volume({ nfs: undefined, hostPath: { path: '/a' } })],
  "a volume's size and options": [volume(), volume({ capacity: { storage: '2Gi' }, mountOptions: ['hard'] })],
  'Recreate after the default strategy': [rolling(), RECREATE],
  'Recreate after a bare RollingUpdate': [rolling({ type: 'RollingUpdate' }), RECREATE],
  'Recreate after a written rollingUpdate': [rolling({ rollingUpdate: { maxSurge: 2 } }), RECREATE],
  'Recreate with a null': [rolling(), rolling({ type: 'Recreate', rollingUpdate: null })],
  'RollingUpdate after Recreate': [RECREATE, rolling()],
  provisioner: [storage(), storage({ provisioner: 'example.com/b' })],
  parameters: [storage(), storage({ parameters: { type: 'fast' } })],
  reclaimPolicy: [storage(), storage({ reclaimPolicy: 'Retain' })],
  volumeBindingMode: [storage(), storage({ volumeBindingMode: 'WaitForFirstConsumer' })],
  allowVolumeExpansion: [storage(), storage({ allowVolumeExpansion: true })],
  priority: [1, 2].map((value) => ['scheduling.k8s.io/v1', 'PriorityClass', { value }]),
  controller: ['a', 'b'].map((name) => [
    'networking.k8s.io/v1',
    'IngressClass',
    { spec: { controller: `example.com/${name}` } },
  ]),
};

describe('it is denied exactly where the API server refuses it', () => {
  test.each(Object.entries(CHANGES).map(([name, sides], position) => [name, sides, position]))(
    '%s',
    async (_, sides, position) => {
      const [before, after] = sides.map(([apiVersion, kind, rest]) =>
        object(apiVersion, kind, `row-${position}`, rest),
      );
      const apply = ['apply', '--server-side', '--force-conflicts', '-f', '-'];
      await plane.kubectl(apply, before);
      const { status, stderr } = await plane.tryKubectl(apply, after);
      const verdict = await verdictOnChange(apps(before), apps(after));
      expect(verdict, stderr).toEqual(status === 0 ? [] : [expect.stringMatching(/^deny change-immutable: /)]);
    },
  );
});

test.each([
  ['1Gi', true],
  ['3Gi', false],
])('a bound claim of 2Gi that asks for %s', async (wanted, isRefused) => {
  const name = `bound-${wanted.toLowerCase()}`;
  const [before, after] = ['2Gi', wanted].map((storage) =>
    object('v1', 'PersistentVolumeClaim', name, { spec: claim({ ...size(storage), storageClassName: name }) }),
  );
  const apply = ['apply', '--server-side', '-f', '-'];
  await plane.kubectl(
    apply,
    object('storage.k8s.io/v1', 'StorageClass', name, storage({ allowVolumeExpansion: true })[2]),
  );
  await plane.kubectl(apply, before);
  const bound = JSON.stringify({ status: { phase: 'Bound', capacity: { storage: '2Gi' } } });
  await plane.kubectl(['patch', 'pvc', name, '--subresource=status', '--type=merge', '-p', bound]);

  await expect.poll(async () => (await plane.tryKubectl(apply, after)).status !== 0).toBe(isRefused);
  expect(await verdictOnChange(apps(before), apps(after))).toEqual(
    isRefused ? [expect.stringMatching(/^warn change-immutable: a claim cannot shrink.* @ storage: 1Gi$/)] : [],
  );
});

test.each([
  ['Dropped', { versions: { v2: true } }, true],
  ['Kept', { versions: { v1: false, v2: true } }, false],
  ['Scoped', { versions: { v1: true, v2: true }, scope: 'Cluster' }, true],
])('the definition of %s', async (kind, options, isRefused) => {
  const before = definitionOf(kind, { type: 'object' });
  const after = definitionOf(kind, { type: 'object' }, options);
  for (const version of after.spec.versions) version.storage = version.name === 'v2';
  const apply = ['apply', '--server-side', '-f', '-'];
  await plane.kubectl(apply, before);
  await expect
    .poll(() => plane.kubectl(['get', 'crd', before.metadata.name, '-o', 'jsonpath={.status.conditions[*].reason}']))
    .toContain('InitialNamesAccepted');

  expect((await plane.tryKubectl(apply, after)).status !== 0).toBe(isRefused);
  expect(await verdictOnChange(apps(before), apps(after))).toEqual(
    isRefused ? [expect.stringMatching(/^deny change-immutable: /)] : [],
  );
});

test('it names what makes the data fixed', async () => {
  const [before, after] = ['a', 'b'].map((a) => object('v1', 'ConfigMap', 'a', { immutable: true, data: { a } }));
  expect(await verdictOnChange(apps(before), apps(after))).toEqual([expect.stringContaining('with immutable: true')]);
});

test('it does not advise a new name for what holds data', async () => {
  const [before, after] = [set(), set({}, size('2Gi'))].map(([apiVersion, kind, rest]) =>
    object(apiVersion, kind, 'db', rest),
  );
  const [verdict] = await verdictOnChange(apps(before), apps(after));
  expect(verdict).toContain('--cascade=orphan');
  expect(verdict).not.toContain('new name');
});

const jobOf = (image, spec, annotations) =>
  object('batch/v1', 'Job', 'setup', job({ image }, spec)[2], { annotations });

test.each([
  ['a forcing Kustomization', { [APPS_FILE]: kustomization('apps', { force: true }) }, {}, undefined, []],
  ['a forcing annotation', {}, {}, { 'kustomize.toolkit.fluxcd.io/force': 'Enabled' }, []],
  [
    'a suspended Kustomization',
    { [APPS_FILE]: kustomization('apps', { suspend: true }) },
    {},
    undefined,
    [/^warn .*once the change reaches it/],
  ],
  ['a Job that may be gone', {}, { ttlSecondsAfterFinished: 60 }, undefined, [/^warn .*unless the Job is gone/]],
])('with %s', async (_, files, spec, annotations, messages) => {
  const verdict = await verdictOnChange(apps(jobOf('a:1', spec)), {
    ...apps(jobOf('a:2', spec, annotations)),
    ...files,
  });
  expect(verdict).toEqual(messages.map((message) => expect.stringMatching(message)));
});

test('in a chart, it points at the value', async () => {
  const verdict = await verdictOnChange(withRelease(), {
    [RELEASE_FILE]: releaseOf({ values: { selector: 'other' } }),
  });
  expect(verdict).toEqual([expect.stringMatching(/^deny change-immutable: .*the upgrade fails.* @ selector: other$/)]);
});

test('a hook may change', async () => {
  const template = JSON.stringify(jobOf('{{ .Values.image.tag }}', {}, { 'helm.sh/hook': 'pre-upgrade' }));
  const before = withRelease({}, { templates: { 'job.yaml': template } });
  expect(await verdictOnChange(before, { [RELEASE_FILE]: releaseOf({ values: { image: { tag: '2.0' } } }) })).toEqual(
    [],
  );
});
