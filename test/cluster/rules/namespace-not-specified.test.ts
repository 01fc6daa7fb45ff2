import { expect, test } from 'vitest';
import { configMap, DEFINITIONS, NO_NAMESPACE, widget } from '../../support/refusals.js';
import { findingsOf, REMOTE, setting } from '../../support/server-findings.js';

// test/cluster/api-refusals.test.ts holds this rule against the API server.
const findings = findingsOf('namespace-not-specified');

const homeless = configMap({}, NO_NAMESPACE);

test('names the three places that can give a namespace', async () => {
  expect(await findings(homeless)).toEqual([
    expect.stringMatching(/^deny metadata: .*kustomization.yaml.*targetNamespace/),
  ]);
});

test('targetNamespace gives one', async () => {
  expect(await findings(homeless, { spec: { targetNamespace: 'default' } })).toEqual([]);
});

test('passes over a kind of unknown scope, and what Flux does not apply', async () => {
  const skipped = [setting('ssa', 'Ignore'), setting('reconcile', 'disabled')];
  const objects = skipped.map((metadata) => configMap({}, { ...NO_NAMESPACE, ...metadata }));
  expect(await findings([widget({}, NO_NAMESPACE), ...objects])).toEqual([]);
});

test("on a remote cluster, only a built-in kind's scope is certain", async () => {
  const found = await findings([homeless, widget({}, NO_NAMESPACE)], { spec: REMOTE, beside: DEFINITIONS });
  expect(found).toEqual([expect.stringMatching(/^deny .*ConfigMap/), expect.stringMatching(/^warn .*Widget/)]);
});
