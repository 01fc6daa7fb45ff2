import { expect, test } from 'vitest';
import { DEFINITIONS, gitRepository, widget } from '../../support/refusals.js';
import { findingsOf, setting, UNKNOWN_VARIABLES } from '../../support/server-findings.js';

// test/cluster/api-refusals.test.ts holds this rule against the API server.
const findings = findingsOf('crd-rule-failed');

const beside = DEFINITIONS;

test("repeats the rule's message at its field, or else the rule", async () => {
  expect(await findings([widget({ range: { max: 4 } }), widget({ ratio: 3 })], { beside })).toEqual([
    'deny spec.range.max: the definition of Widget refuses this: min must not exceed max',
    'deny spec.ratio: the definition of Widget refuses this: failed rule self * 2.0 < 5.0',
  ]);
});

test('passes over a value that is partly unknown, or does not fit its schema', async () => {
  const objects = [widget({ spelled: { namespace: '${A}' } }), widget({ spelled: { namespace: 'a', ab: 'b' } })];
  expect(await findings(objects, { beside, spec: UNKNOWN_VARIABLES })).toEqual([]);
});

test('only warns about a part of an object', async () => {
  expect(await findings(widget({ spelled: {} }, setting('ssa', 'merge')), { beside })).toEqual([
    expect.stringMatching(/^warn .*the cluster may hold the rest/),
  ]);
});

test('denies nothing of an object that is written for a newer Flux', async () => {
  const found = await findings(gitRepository({ provider: 'aws', serviceAccountName: 'a' }), { fluxVersion: '2.9' });
  expect(found).toEqual([]);
});
