import { describe, expect, test } from 'vitest';
import { defaultPolicy } from '../../../../src/engine/policy/default.js';
import { loadPolicy } from '../../../../src/engine/policy/load.js';
import { parsePolicy } from '../../../../src/engine/policy/parse.js';
import { matchesAny } from '../../../../src/engine/policy/wildcard.js';

const CUSTOM = `customRules:
  - { id: one, kinds: [HelmRelease], path: $.spec.a, required: true, message: m }
  - { id: two, kinds: [HelmRelease], path: $.spec.b, required: true, message: m }
`;

function levels(text, request = {}) {
  const policy = parsePolicy(CUSTOM + text, 'p.yaml');
  const full = { kind: 'HelmRelease', namespace: 'shop', name: 'basket', object: {}, ...request };
  return policy.rules.slice(-2).map((rule) => policy.levelOf(rule, full));
}

test.each(['', '{}', '# nothing yet\n', '---\n', 'rules:\nstamps:\nexemptions:\n'])(
  '%j is the default policy',
  (text) => {
    expect(parsePolicy(text, 'p.yaml')).toEqual({ ...defaultPolicy, levelOf: expect.any(Function) });
  },
);

test('no file is the default policy, and a missing one is an error', async () => {
  expect(await loadPolicy(undefined)).toBe(defaultPolicy);
  await expect(loadPolicy('absent.yaml')).rejects.toThrow('policy file absent.yaml: no such file or directory');
});

test('stamps and their settings', () => {
  const text = 'stamps: {includes: false}\npinValues: {secrets: true}\nimages: {policyNamespaces: []}';
  expect(parsePolicy(text, 'p.yaml')).toMatchObject({
    stamps: { postRenderers: true, includes: false, pinValues: true, images: true },
    pinSecrets: true,
    imagePolicyNamespaces: [],
  });
});

describe('levels', () => {
  test('overall, with off as Helm renders it', () => {
    expect(levels('')).toEqual(['deny', 'deny']);
    expect(levels('rules: {one: warn, two: off}')).toEqual(['warn', 'off']);
    expect(levels('rules: {two: false}')).toEqual(['deny', 'off']);
  });

  test('by namespace, where the last entry that sets a rule wins', () => {
    const text = `rules: {one: off}
overrides:
  - { namespaces: ['team-*'], rules: {one: warn, two: warn} }
  - { namespaces: [team-pay], rules: {one: deny} }`;
    expect(levels(text)).toEqual(['off', 'deny']);
    expect(levels(text, { namespace: 'team-web' })).toEqual(['warn', 'warn']);
    expect(levels(text, { namespace: 'team-pay' })).toEqual(['deny', 'warn']);
  });

  test('audit mode denies nothing and turns nothing on', () => {
    expect(levels('audit: true\nrules: {two: off}')).toEqual(['warn', 'off']);
  });

  const user = { username: 'system:serviceaccount:ci:deployer', groups: ['system:authenticated', 'oncall'] };
  test.each([
    ['namespaces: [shop]', {}, ['off', 'off']],
    ['namespaces: [sho]', {}, ['deny', 'deny']],
    ['namespaces: [shop], rules: [two]', {}, ['deny', 'off']],
    ['namespaces: [shop], names: [basket], kinds: [HelmRelease]', {}, ['off', 'off']],
    ['namespaces: [shop], names: [basket]', { name: 'till' }, ['deny', 'deny']],
    ['namespaces: [shop], kinds: [Kustomization]', {}, ['deny', 'deny']],
    ['users: ["system:serviceaccount:ci:*"]', { user }, ['off', 'off']],
    ['users: [deployer]', { user }, ['deny', 'deny']],
    ['users: ["*"]', {}, ['deny', 'deny']],
    ['groups: [oncall]', { user }, ['off', 'off']],
    ['groups: [oncall]', {}, ['deny', 'deny']],
    ['groups: [oncall], namespaces: [other]', { user }, ['deny', 'deny']],
  ])('exemption {%s} for %j', (entry, request, expected) => {
    expect(levels(`exemptions: [{${entry}}]`, request)).toEqual(expected);
  });
});

test.each([
  ['a*b*c', 'a-b-c', true],
  ['*-dev', 'shop-dev', true],
  ['ab*ba', 'aba', false],
  ['a*b*b', 'ab', false],
  ['a.c', 'abc', false],
  ['*', '', true],
])('wildcard %s on %j', (pattern, text, expected) => {
  expect(matchesAny([pattern], text)).toBe(expected);
});

const rule = (rest) => `customRules:\n  - id: x\n    kinds: [HelmRelease]\n    message: m\n    ${rest}`;
test.each([
  ['audit: true\naudits: true', 'p.yaml:2:1: audits: unknown key; write "audit"'],
  ['stamps:\n  colour: true', '2:3: stamps.colour: unknown key; write one of postRenderers, includes'],
  ['audit: yes', '1:1: audit: write true or false'],
  ['- audit', '1:1: write a mapping'],
  ['audit: true\naudit: false', '2:1: Map keys must be unique'],
  ['audit: true\n---\nrules: {}', '2:1: a policy is one YAML document'],
  ['rules:\n\tone: warn', '2:1: Tabs are not allowed'],
  [`${CUSTOM}rules:\n  one: error`, '5:3: rules.one: write deny, warn or off'],
  [`${CUSTOM}rules:\n  onne: warn`, '5:3: rules.onne: there is no rule "onne"; write "one"'],
  [
    'overrides:\n  - namespaces: [a]\n    rules: {nothing-like-it: off}',
    '3:13: overrides[0].rules.nothing-like-it: there',
  ],
  ['overrides:\n  - namespaces: [*-dev]\n    rules: {}', 'quote a pattern that starts with *'],
  ['exemptions:\n  - names: [basket]', '2:5: exemptions[0]: add namespaces, users or groups'],
  ['exemptions:\n  - namespace: shop', '2:5: exemptions[0].namespace: unknown key; write "namespaces"'],
  ['exemptions:\n  - namespaces: []', 'exemptions[0].namespaces: must not be empty'],
  ['exemptions:\n  - namespaces: [a]\n    rules: [absent]', '3:13: exemptions[0].rules[0]: there is no rule'],
  [rule('required: true'), '2:5: customRules[0]: add an expression, or a path'],
  [rule('path: $.spec.url'), '2:5: customRules[0]: add a test'],
  [rule('path: $..url\n    required: true'), '5:5: customRules[0].path: at character 3, recursive descent'],
  [rule('path: $.a\n    pattern: (?!x)'), /6:5: customRules\[0\].pattern: .*RE2 has no lookaround/],
  [rule('path: $.a\n    required: true\n    forbidden: true'), '7:5: customRules[0].forbidden: cannot stand'],
  [CUSTOM.replace('two', 'one'), '3:7: customRules[1].id: there is already a rule "one"'],
])('a wrong file gives its line and reason: %j', (text, message) => {
  expect(() => parsePolicy(text, 'p.yaml')).toThrow(message);
});

test('all mistakes are given at once, in the order of the file', () => {
  expect(() => parsePolicy('stamps: 1\naudit: 1', 'p.yaml')).toThrow(/^p.yaml:1:1: stamps.*\np.yaml:2:1: audit/);
});
