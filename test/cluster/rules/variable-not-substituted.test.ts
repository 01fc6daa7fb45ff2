import { expect, test } from 'vitest';
import { APPS_FILE, configMap, findingsIn, kustomization, object } from '../../support/small-fleet.js';

const nested = (text, spec) => ({
  [APPS_FILE]: kustomization('teams', { postBuild: { substitute: { REGION: 'north' } } }),
  'teams/apps.yaml': kustomization('apps', spec),
  'apps/all.yaml': [configMap('one', { text }), configMap('two', { text })],
});

test("warns once about a parent's variable", async () => {
  expect(await findingsIn(nested('${REGION}'))).toEqual([
    expect.stringMatching(/^warn variable-not-substituted apps\/all.yaml: .*inherit those of teams/),
  ]);
});

test('passes other names, and a child with its own variables', async () => {
  expect(await findingsIn(nested('${HOME}'))).toEqual([]);
  expect(await findingsIn(nested('${REGION}', { postBuild: { substitute: { REGION: '${REGION}' } } }))).toEqual([]);
});

test('passes when a policy may add the variables', async () => {
  const spec = { rules: [{ name: 'add', mutate: { patchStrategicMerge: { spec: { postBuild: {} } } } }] };
  const policy = object('kyverno.io/v1', 'ClusterPolicy', 'variables', { spec });
  expect(await findingsIn({ ...nested('${REGION}'), 'clusters/prod/policy.yaml': policy })).toEqual([]);
});

test('warns about a variable that a sibling substitutes, but not in a script', async () => {
  const beside = (text) => ({
    [APPS_FILE]: [kustomization('one', { postBuild: { substitute: { REGION: 'north' } } }), kustomization('two')],
    'one/all.yaml': configMap('one', { text: '${REGION}' }),
    'two/all.yaml': configMap('two', { text }),
  });
  expect(await findingsIn(beside('${REGION}'))).toEqual([
    expect.stringMatching(/^warn variable-not-substituted two\/all.yaml: .*inherit those of one/),
  ]);
  expect(await findingsIn(beside('REGION=$1\necho ${REGION}\n'))).toEqual([]);
});
