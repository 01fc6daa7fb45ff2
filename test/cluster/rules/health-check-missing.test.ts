import { expect, test } from 'vitest';
import { chart as chartOf, DEPLOYMENT, releaseOf } from '../../support/charts.js';
import {
  deployment,
  APPS_FILE,
  findingsIn,
  kustomization,
  object,
  release,
  source,
} from '../../support/small-fleet.js';

const RELEASE = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', name: 'basket', namespace: 'default' };
const WORKLOAD = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'baskets', namespace: 'default' };
const chart = [source('basket'), release('basket')];
const checking = (entry, objects, spec) => ({
  [APPS_FILE]: kustomization('apps', { healthChecks: [entry], ...spec }),
  'apps/all.yaml': objects,
});

test('warns on a wrong name or namespace', async () => {
  expect(await findingsIn(checking({ ...RELEASE, namespace: 'flux-system' }, chart))).toEqual([
    expect.stringMatching(/^warn health-check-missing .*write namespace: default/),
  ]);
  expect(await findingsIn(checking(WORKLOAD, [deployment('basket')]))).toEqual([
    expect.stringMatching(/^warn health-check-missing .*did you mean "basket"/),
  ]);
});

test('passes what is there, what a chart may make, and a list that wait overrides', async () => {
  expect(await findingsIn(checking(RELEASE, chart))).toEqual([]);
  expect(await findingsIn(checking(WORKLOAD, chart))).toEqual([]);
  expect(await findingsIn(checking({ ...RELEASE, name: 'other' }, chart, { wait: true }))).toEqual([]);
});

test('names an object that has gained a prefix', async () => {
  const objects = [object('v1', 'Namespace', 'shop'), deployment('baskets')];
  const spec = { namePrefix: 'prod-', targetNamespace: 'shop' };
  expect(await findingsIn(checking({ ...WORKLOAD, namespace: 'shop' }, objects, spec))).toEqual([
    expect.stringContaining('there is "prod-baskets"'),
  ]);
});

test('knows what a rendered chart makes, unless that has the rights to make more', async () => {
  const checked = (templates) => findingsIn({ ...checking(WORKLOAD, [releaseOf()]), ...chartOf({ templates }) });
  const binding = object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'a', { roleRef: { kind: 'Role', name: 'a' } });
  expect(await checked({ 'a.yaml': DEPLOYMENT })).toEqual([expect.stringMatching(/did you mean "basket"/)]);
  expect(await checked({ 'a.yaml': DEPLOYMENT, 'b.yaml': JSON.stringify(binding) })).toEqual([]);
});

test.each([
  ['Namespaced', [expect.stringMatching(/^warn health-check-missing .*without a namespace.*write namespace: default/)]],
  ['Cluster', []],
])('a custom resource without a namespace, where the scope is %s', async (scope, expected) => {
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  const spec = { group: 'example.com', scope, names: { kind: 'Store', plural: 'stores' }, versions };
  const definition = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'stores.example.com', { spec });
  const entry = { apiVersion: 'example.com/v1', kind: 'Store', name: 'main' };
  expect(await findingsIn(checking(entry, [definition, object('example.com/v1', 'Store', 'main')]))).toEqual(expected);
});

test('knows the scope of well-known kinds without their chart', async () => {
  const entry = { apiVersion: 'ceph.rook.io/v1', kind: 'CephCluster', name: 'basket' };
  expect(await findingsIn(checking(entry, chart))).toEqual([
    expect.stringMatching(/^warn health-check-missing .*add its namespace/),
  ]);
  expect(await findingsIn(checking({ ...entry, namespace: 'default' }, chart))).toEqual([]);
  expect(
    await findingsIn(checking({ apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', name: 'a' }, chart)),
  ).toEqual([]);
});
