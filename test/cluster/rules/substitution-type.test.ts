import { expect, test } from 'vitest';
import {
  configMap,
  deployment,
  APPS_FILE,
  findingsIn,
  kustomization,
  release,
  source,
  withVariables,
} from '../../support/small-fleet.js';

test.each([
  ['data', configMap('basket', { a: '${V}' })],
  ['an annotation', configMap('basket', {}, { annotations: { 'example.com/a': '${V}' } })],
  ['an env value', deployment('basket', { env: [{ name: 'A', value: '${V}' }] })],
])('denies a boolean in %s, once', async (_, one) => {
  expect(await findingsIn(withVariables({ V: 'on' }, one))).toEqual([
    expect.stringMatching(/^deny substitution-type .*becomes a boolean/),
  ]);
});

test('warns when a version in values loses a digit', async () => {
  const files = withVariables({ V: '1.10' }, source('basket'), release('basket', { values: { tag: '${V}' } }));
  expect(await findingsIn(files)).toEqual([expect.stringMatching(/^warn substitution-type .*the number 1.1;/)]);
});

test('passes a number where one fits, and a value with its own quotes', async () => {
  const objects = [deployment('basket', { ports: [{ containerPort: '${N}' }] }), configMap('basket', { a: '${Q}' })];
  expect(await findingsIn(withVariables({ N: '80', Q: '"80"' }, ...objects))).toEqual([]);
});

test('only warns if a source outside Git may override the value', async () => {
  const substituteFrom = [
    { kind: 'ConfigMap', name: 'settings' },
    { kind: 'Secret', name: 'overrides', optional: true },
  ];
  const files = {
    [APPS_FILE]: [
      configMap('settings', { V: '1' }, { namespace: 'flux-system' }),
      kustomization('apps', { postBuild: { substituteFrom } }),
    ],
    'apps/all.yaml': configMap('basket', { a: '${V}' }),
  };
  expect(await findingsIn(files)).toEqual([expect.stringMatching(/^warn substitution-type/)]);
});

test('warns on a label, for which Flux drops them all', async () => {
  const files = withVariables({ V: '1' }, configMap('basket', {}, { labels: { a: '${V}' } }));
  expect(await findingsIn(files)).toEqual([
    expect.stringMatching(/^warn substitution-type .*drops all of the object's labels/),
  ]);
});
