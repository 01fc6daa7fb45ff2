import { expect, test } from 'vitest';
import { parsePolicy } from '../../../src/engine/policy/parse.js';
import { Rehearsals } from '../../../src/explain/judge/rehearsal.js';
import { findingsOn } from '../../../src/explain/judge/stored-findings.js';
import { indexRelated } from '../../../src/model/related.js';
import { gitRepository } from '../../support/objects.js';

async function rulesBrokenUnder(expression) {
  const rule = { id: 'house-rule', kinds: ['GitRepository'], expression, message: 'no' };
  const policy = parsePolicy(JSON.stringify({ customRules: [rule] }), 'policy.json');
  const object = gitRepository('shop', 'fleet');
  const rehearsals = new Rehearsals({ resources: { schemaOf: async () => undefined } }, policy);
  rehearsals.begin('GitRepository', object);
  const findings = await findingsOn('GitRepository', object, { of: () => indexRelated([object]) }, rehearsals);
  return findings.map(({ rule }) => rule);
}

test.each([
  ['object.metadata.name != "fleet"', ['house-rule']],
  ['oldObject != null', []],
  ['request.userInfo.username == "ada"', []],
])('as for the leader, a stored object under %s breaks %j', async (expression, expected) => {
  expect(await rulesBrokenUnder(expression)).toEqual(expected);
});
