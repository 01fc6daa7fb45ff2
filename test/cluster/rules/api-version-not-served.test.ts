import { expect, test } from 'vitest';
import { cronJob, DEFINITIONS, ociRepository, widget } from '../../support/refusals.js';
import { checkApplied, findingsOf, REMOTE, replaceFlux } from '../../support/server-findings.js';

// test/cluster/api-refusals.test.ts holds this rule against the API server.
const findings = findingsOf('api-version-not-served');

const oldSource = { ...ociRepository(), apiVersion: 'source.toolkit.fluxcd.io/v1beta2' };
const REMOVED =
  'apiVersion: Flux no longer serves OCIRepository in v1beta2 from 2.8; write source.toolkit.fluxcd.io/v1';
const bare = (apiVersion, kind) => ({ apiVersion, kind, metadata: { namespace: 'default' } });

test.each([
  ['2.9', [`deny ${REMOVED}`]],
  ['2.10', [`deny ${REMOVED}`]],
  ['2.7', []],
  [undefined, [`warn ${REMOVED}`]],
])('a version that Flux removed, on Flux %s, with and without the flux program', async (fluxVersion, expected) => {
  expect(await findings(oldSource, { fluxVersion })).toEqual(expected);
  replaceFlux(undefined);
  expect(await findings(oldSource, { fluxVersion })).toEqual(expected);
});

test('a version that a later Flux brings', async () => {
  expect(await findings(ociRepository(), { fluxVersion: '2.5' })).toEqual([
    'deny apiVersion: Flux serves OCIRepository in v1 only from 2.6; write source.toolkit.fluxcd.io/v1beta2',
  ]);
});

test('a Flux newer than the table may have a version that the table lacks', async () => {
  expect(await findings(bare('source.toolkit.fluxcd.io/v2', 'Bucket'), { fluxVersion: '3.0' })).toEqual([]);
});

test.each([
  ['1.32', ['deny']],
  ['1.31', []],
  [undefined, ['warn']],
])('a version that Kubernetes 1.32 removed, on %s', async (kubeVersion, expected) => {
  const found = await findings(bare('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema'), { kubeVersion });
  expect(found.map((line) => line.split(' ')[0])).toEqual(expected);
});

test('says what to write, also where the group changed or the kind is gone', async () => {
  expect(await findings([bare('extensions/v1beta1', 'Ingress'), bare('policy/v1beta1', 'PodSecurityPolicy')])).toEqual([
    expect.stringMatching(/^deny .* from 1.22; write networking.k8s.io\/v1$/),
    expect.stringMatching(/^deny .* from 1.25; remove it/),
  ]);
});

test("this cluster's versions and definitions do not decide for a remote one", async () => {
  const objects = [
    { ...cronJob(), apiVersion: 'batch/v1beta1' },
    oldSource,
    { ...widget(), apiVersion: 'example.com/v2' },
  ];
  const found = await findings(objects, { spec: REMOTE, beside: DEFINITIONS, fluxVersion: '2.9' });
  expect(found.map((line) => line.split(' ')[0])).toEqual(['deny', 'warn', 'warn']);
});

test('a kind that nothing defines is unchecked, and one that is denied is not', async () => {
  const objects = [
    widget(),
    bare('example.com/v1', 'Gadget'),
    bare('networking.k8s.io/v1alpha9', 'Novelty'),
    oldSource,
  ];
  const report = await checkApplied(objects, { fluxVersion: '2.9' });
  expect(report.findings.filter(({ severity }) => severity === 'deny')).toMatchObject([{ kind: 'OCIRepository' }]);
  expect(report.unchecked).toMatchObject([
    { name: 'example.com', reason: 'no schema for Gadget, Widget; pass the definitions by --with, or --kubeconfig' },
    { name: 'networking.k8s.io', reason: 'no schema for Novelty in this version' },
  ]);
});

test('an object without an apiVersion fails its Kustomization', async () => {
  const report = await checkApplied({ kind: 'ConfigMap', metadata: {} });
  expect(report.findings).toMatchObject([{ rule: 'api-version-not-served', severity: 'deny' }]);
});
