import { describe, expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { budget, custom, namespace, pod, service } from '../../support/references.js';
import { applying, buildFindings } from '../../support/repository.js';
import { apps, findingsIn, release, source } from '../../support/small-fleet.js';

const labels = { app: 'web' };
const elsewhere = [namespace('shop'), service('web', {}, { namespace: 'shop', labels })];
const monitor = (spec) =>
  custom('monitoring.coreos.com', 'ServiceMonitor', 'web', { selector: { matchLabels: labels }, ...spec });

const expecting = (...matchExpressions) =>
  custom('policy', 'PodDisruptionBudget', 'web', { maxUnavailable: 1, selector: { matchExpressions } });
const grafana = [
  namespace('shop'),
  custom('grafana.integreatly.org', 'Grafana', 'main', {}, { namespace: 'shop', labels }),
];
const dashboard = (spec) =>
  custom('grafana.integreatly.org', 'GrafanaDashboard', 'a', { instanceSelector: { matchLabels: labels }, ...spec });

test.each([
  ['an expression', [pod(), expecting({ key: 'app', operator: 'In', values: ['a', 'b'] })], /app=a\|b, .* has app=web/],
  ['a label that must exist', [pod(), expecting({ key: 'tier', operator: 'Exists' })], /has no label tier/],
  [
    'a network policy',
    [pod(), custom('networking.k8s.io', 'NetworkPolicy', 'a', { podSelector: { matchLabels: { app: 'shop' } } })],
    /applies to nothing/,
  ],
  ['a dashboard away from its Grafana', [...grafana, dashboard()], /set allowCrossNamespaceImport/],
  ['a Service', [pod(), service('web', { selector: { app: 'shop' } })], /Deployment default\/web has app=web/],
  ['a budget', [pod(), budget({ name: 'web' })], /name=web, so it protects nothing; .* has app=web/],
  ['a monitor in another namespace', [...elsewhere, monitor({})], /no Service in namespace "default"/],
])('warns of %s', async (_, objects, message) => {
  const findings = await findingsIn(apps(...objects));
  expect(findings).toEqual([expect.stringMatching(/^warn selector-matches-nothing/)]);
  expect(findings[0]).toMatch(message);
});

test.each([
  [
    'expressions that fit',
    [pod(), expecting({ key: 'app', operator: 'In', values: ['a', 'web'] }, { key: 'tier', operator: 'DoesNotExist' })],
  ],
  ['a dashboard that may cross', [...grafana, dashboard({ allowCrossNamespaceImport: true })]],
  ['a dashboard, where Git has no Grafana', [dashboard()]],
  ['a label that Kubernetes adds', [pod(), budget({ ...labels, 'statefulset.kubernetes.io/pod-name': 'web-0' })]],
  ['a monitor of that namespace', [...elsewhere, monitor({ namespaceSelector: { matchNames: ['shop'] } })]],
  ["an operator's pods", [budget({ 'cnpg.io/cluster': 'db' }), custom('postgresql.cnpg.io', 'Cluster', 'db', {})]],
  ['a chart that is not rendered', [budget(labels), source('shop'), release('shop')]],
  ["the provider's pods", [budget(labels, { namespace: 'kube-system' })]],
])('passes %s', async (_, objects) => {
  expect(await findingsIn(apps(...objects))).toEqual([]);
});

describe("a label that holds a Gateway's name", () => {
  const gateway = custom('gateway.networking.k8s.io', 'Gateway', 'external', { gatewayClassName: 'istio' });
  const budgetFor = (name) => budget({ 'gateway.networking.k8s.io/gateway-name': name });
  const unmatched = (files, flags) => buildFindings('selector-matches-nothing', files, flags);

  test('is held against the Gateways in Git', async () => {
    expect(await unmatched(apps(gateway, budgetFor('external-istio')))).toEqual([
      expect.stringMatching(/no Gateway is named "external-istio", so it protects nothing; write one of "external"/),
    ]);
    expect(await unmatched(apps(gateway, budgetFor('external')))).toEqual([]);
    expect(await unmatched(apps(budgetFor('external')))).toEqual([]);
  });

  test('with a base, also against those of an untouched Kustomization', async () => {
    const edge = { 'clusters/prod/edge.yaml': applying('edge', './edge'), 'edge/gateway.yaml': gateway };
    const root = await changed({ ...apps(budgetFor('external')), ...edge }, apps(budgetFor('public')));
    expect(await unmatched(root, { base: 'HEAD' })).toHaveLength(1);
  });
});
