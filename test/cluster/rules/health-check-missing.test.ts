import { expect, test } from 'vitest';
import { deployment, APPS_FILE, findingsIn, kustomization, release, source } from '../../support/small-fleet.js';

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
