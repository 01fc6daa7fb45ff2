import { expect, test } from 'vitest';
import { apps, findingsIn, object } from '../../support/small-fleet.js';

const findingsOn = (rule) => {
  const rules = [{ apiGroups: [''], resources: ['pods'], verbs: ['get'], ...rule }];
  return findingsIn(apps(object('rbac.authorization.k8s.io/v1', 'Role', 'reader', { rules })));
};

test.each([
  [{ apiGroups: [' apps'] }, 'remove the space'],
  [{ apiGroups: ['v1'] }, '"" for the core one'],
  [{ resources: ['Pod'] }, 'one plural in lower case'],
  [{ verbs: ['get, list'] }, 'one verb in lower case'],
])('warns of %j', async (rule, advice) => {
  expect(await findingsOn(rule)).toEqual([
    expect.stringMatching(new RegExp(`^warn role-matches-nothing .*${advice}$`)),
  ]);
});

test('passes wildcards, subresources and verbs of other programs', async () => {
  const rule = { apiGroups: ['*', 'core.example.com'], resources: ['*/scale', 'pods/log'], verbs: ['*', 'use'] };
  expect(await findingsOn(rule)).toEqual([]);
});
