import { expect, test } from 'vitest';
import { verdictOn, withRelease } from '../../support/charts.js';
import { autoscaler, pod } from '../../support/references.js';
import { apps, findingsIn } from '../../support/small-fleet.js';

const fixed = (replicas, metadata) => ({ ...pod({}, {}, metadata), spec: { ...pod().spec, replicas } });

test('warns of replicas that Flux applies', async () => {
  expect(await findingsIn(apps(fixed(1), autoscaler('web')))).toEqual([
    expect.stringMatching(/^warn replicas-autoscaled .*remove replicas/),
  ]);
});

test.each([
  ['no replicas', [pod(), autoscaler('web')]],
  ['an autoscaler without room', [fixed(5), autoscaler('web', { minReplicas: 5 })]],
  [
    'an object that is applied once',
    [fixed(1, { annotations: { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' } }), autoscaler('web')],
  ],
])('passes %s', async (_, objects) => {
  expect(await findingsIn(apps(...objects))).toEqual([]);
});

test("a chart's replicas count where drift is corrected", async () => {
  const verdict = (driftDetection) => verdictOn(withRelease({ driftDetection }, {}, autoscaler('basket')));
  expect(await verdict({ mode: 'enabled' })).toEqual([expect.stringMatching(/^warn replicas-autoscaled/)]);
  expect(await verdict({ mode: 'enabled', ignore: [{ paths: ['/spec/replicas'] }] })).toEqual([]);
  expect(await verdict({ mode: 'warn' })).toEqual([]);
});
