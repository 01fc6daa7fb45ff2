import { describe, expect, test } from 'vitest';
import { parsePolicy } from '../../../../src/engine/policy/parse.js';
import { review } from '../../../../src/engine/review.js';
import { kindOf, KINDS } from '../../../../src/flux/kinds.js';
import { describeFinding } from '../../../../src/model/finding.js';
import { decide } from '../../../../src/proxy/decide.js';
import { ociRepository, release } from '../../../support/rules.js';

function policyOf(rule, rest = {}) {
  const custom = {
    id: 'ours',
    kinds: KINDS,
    message: 'no',
    ...(typeof rule === 'string' ? { expression: rule } : rule),
  };
  return parsePolicy(JSON.stringify({ customRules: [custom], ...rest }), 'p.json');
}

const ALICE = { username: 'alice', groups: ['shop'] };
const requestOf = (object, more?) => ({ kind: kindOf(object), namespace: '', ...object.metadata, object, ...more });

async function judge(rule, object, { oldObject, user, policy, ...options } = {}) {
  const request = requestOf(object, { oldObject, user });
  const { findings, failures } = await review(request, policyOf(rule, policy), { stamp: false, ...options });
  expect(failures).toEqual([]);
  return (
    findings
      .filter(({ rule: id }) => id === 'ours')
      .map((finding) => `${finding.severity} ${describeFinding(finding)}`)
      .join('\n') || 'passes'
  );
}

const OURS = "object.spec.url.startsWith('oci://registry.example.com/')";
const foreign = (spec?, metadata?) => ociRepository({ url: 'oci://other.example/app', ...spec }, metadata);

test('passes when true, and otherwise points at the field', async () => {
  expect(await judge(OURS, ociRepository())).toBe('passes');
  expect(await judge(OURS, foreign())).toBe('deny spec.url: no (ours)');
  expect(await judge('has(object.spec.test) && has(object.spec.test.enable)', release())).toContain(
    'spec.test.enable:',
  );
  expect(await judge("object.kind != 'HelmRelease' || object.spec.interval == '1h'", release())).toContain(
    'spec.interval:',
  );
});

test('levels, exemptions and audit mode hold', async () => {
  const under = (policy) => judge(OURS, foreign(), { policy, user: ALICE });
  expect(await under({ audit: true })).toMatch(/^warn/);
  expect(await under({ overrides: [{ namespaces: ['sh*'], rules: { ours: 'warn' } }] })).toMatch(/^warn/);
  expect(await under({ exemptions: [{ groups: ['shop'], kinds: ['OCIRepository'] }] })).toBe('passes');
  expect(await under({ exemptions: [{ groups: ['shop'], kinds: ['Bucket'] }] })).toMatch(/^deny/);
});

test.each(['patch-syntax', 'oci-url', 'expression-syntax'])('a custom rule takes the place of %s', (taken) => {
  const { rules } = policyOf({ id: taken, expression: 'true' });
  expect(rules.filter(({ id }) => id === taken).map(({ summary }) => summary)).toEqual(['no']);
});

describe('a wrong rule stops the policy from loading', () => {
  // The ^ marks the place that is reported.
  test.each([
    ['expression: object.spec^.?ref.hasValue()', '".?" is not supported; write has(a.b) ?'],
    [`expression: "object.kind == \\"a\\" ^and true"`, 'write "&&"'],
    ["expression: 'object.kind == ''a'' && ^objekt.a'", 'write "object"'],
    ["expression: >-\n      has(object.spec.url) &&\n        object.spec.url.matches(^'(')", 'not RE2'],
    ['expression: |\n      true &&\n      ^variables.a', 'in its place'],
    ["expression: true && ^request.user == 'a'", 'write request.userInfo.username'],
    ['expression: ^request.dryRun', 'it has operation, namespace'],
    ["expression: ^size('a')", 'must give a bool'],
    ["expression: 'true'\n    ^path: $.spec", 'cannot stand beside expression'],
    ['path: $.spec\n    required: true\n    ^messageExpression: a', 'needs an expression'],
  ])('%s', (marked, reason) => {
    const text = `customRules:\n  - id: ours\n    kinds: [Bucket]\n    message: no\n    ${marked}\n`;
    const before = text.slice(0, text.indexOf('^')).split('\n');
    const load = () => parsePolicy(text.replace('^', ''), 'p.yaml');
    expect(load).toThrow(`p.yaml:${before.length}:${before.at(-1).length + 1}: customRules[0].`);
    expect(load).toThrow(reason);
  });
});

describe('messageExpression', () => {
  test.each([
    ["'%s in\\n%s'.format([object.metadata.name, request.namespace])", 'basket in shop'],
    ["has(object.spec) && oldObject == null ? 'new' : 'old'", 'new'],
    ['object.spec.missing', 'no'],
    ["' '", 'no'],
    ["object.metadata.annotations['team']", 'no'],
  ])('%s', async (messageExpression, message) => {
    expect(await judge({ expression: 'false', messageExpression }, release())).toBe(`deny spec: ${message} (ours)`);
  });

  test.each([
    'object.spec.values.password',
    "oldObject['spec']['values'].password",
    "object.spec['val' + 'ues'].password",
    '[object].map(o, o.spec.values.password)[0]',
    'dyn(object.spec).values.password',
    '(true ? object : oldObject).spec.values.password',
    "'%s'.format([object])",
    "has(object.spec.values.password) ? 'a' : 'b'",
    "object.metadata.annotations['kubectl.kubernetes.io/last-applied-configuration']",
    "'%s'.format([object.metadata])",
  ])('refuses %s', (messageExpression) => {
    expect(() => policyOf({ expression: 'false', messageExpression })).toThrow('may reach values');
  });

  test('a rule without any message shows its expression', async () => {
    expect(await judge({ expression: OURS, message: undefined }, foreign())).toContain(`this must be true: ${OURS}`);
  });
});

describe('an error at run time is a fault at the level of the rule', () => {
  const many = release({ values: { list: Array.from({ length: 2000 }, () => 1), password: 'hunter2' } });

  test.each([
    ["object.spec.timeout == '1m'", 'there is no field "timeout"; test for it with has()'],
    ['object.spec.interval > 5', "no matching overload for '_>_'"],
    ['object.spec.interval', 'neither true nor false'],
    ['object.spec.values.list.all(a, object.spec.values.list.all(b, a == b))', 'costs more than the limit'],
    ["{'a': true}[object.spec.values.password]", 'an error at 1:'],
    ['timestamp(object.spec.values.password).getHours() > 1', 'an error at 1:'],
  ])('%s', async (expression, reason) => {
    const finding = await judge(expression, many);
    expect(finding).toMatch(/^deny .*: no \(could not be evaluated: /);
    expect(finding).toContain(reason);
    expect(finding).not.toContain('hunter2');
  });
});

test('an object that nests too deeply to be compared is still denied', async () => {
  const values = JSON.parse(`${'{"a":'.repeat(9000)}1${'}'.repeat(9000)}`);
  expect(await judge('size(object.spec.values) == 0', release({ values }))).toMatch(/^deny/);
});

describe('only new faults are denied', () => {
  const OWNED = "'owner' in object.metadata.annotations";
  const annotated = (annotations) => release({}, { annotations });
  const depending = (...names) => release({ dependsOn: names.map((name) => ({ name })) });
  const FIXED = 'oldObject == null || object.spec.url == oldObject.spec.url';
  const ADMINS = "'admins' in request.userInfo.groups";

  test.each([
    ['warn', 'an edit elsewhere', OURS, foreign(), foreign({ interval: '1h' })],
    ['deny', 'another wrong value', OURS, foreign(), foreign({ url: 'oci://third.example/app' })],
    ['deny', 'a first wrong value', OURS, ociRepository(), foreign()],
    ['warn', 'an old error', "object.spec.timeout == '1m'", release(), release({ interval: '1h' })],
    ['warn', 'another annotation', OWNED, annotated({ a: 'b' }), annotated({ c: 'd' })],
    [
      'warn',
      'a request to reconcile',
      "object.metadata.annotations.exists(key, key.endsWith('/owner'))",
      annotated({ a: 'b' }),
      annotated({ a: 'b', 'reconcile.fluxcd.io/requestedAt': 'now' }),
    ],
    [
      'warn',
      'a list in another order',
      "object.spec.dependsOn.all(d, d.name == 'a')",
      depending('a', 'b'),
      depending('b', 'a'),
    ],
    ['deny', 'a second wrong item', "object.spec.dependsOn.all(d, d.name == 'a')", depending('b'), depending('b', 'c')],
    ['deny', 'a change that the rule forbids', FIXED, foreign(), ociRepository()],
    ['pass', 'no such change', FIXED, foreign(), foreign({ interval: '1h' })],
    [
      'warn',
      'an old fault under a rule that reads oldObject',
      `${OURS} && (${FIXED})`,
      foreign(),
      foreign({ interval: '1h' }),
    ],
    ['deny', 'any edit by the wrong user', ADMINS, foreign(), foreign({ interval: '1h' })],
    ['warn', "that user's finalizer", ADMINS, foreign(), foreign({}, { finalizers: ['a'] })],
  ])('%s: %s', async (verdict, _, expression, oldObject, object) => {
    expect((await judge(expression, object, { oldObject, user: ALICE })).slice(0, 4)).toBe(verdict);
  });
});

describe('suspending a kind that is only validated', () => {
  test('passes, whatever the rule reads, and so does resuming', async () => {
    const suspended = foreign({ suspend: true });
    expect(await judge(OURS, suspended, { oldObject: foreign() })).toMatch(/^warn/);
    expect(await judge(OURS, foreign(), { oldObject: suspended })).toMatch(/^warn/);
    expect(await judge('object.spec == oldObject.spec', suspended, { oldObject: foreign() })).toBe('passes');
  });

  test('brings in no fault', async () => {
    expect(await judge(OURS, foreign({ suspend: true }), { oldObject: ociRepository() })).toMatch(/^deny/);
  });
});

describe('where less is known', () => {
  const BY_USER = `request.userInfo.username == 'root' || ${OURS}`;

  test('a rule that needs the user is a warning in a file, and silent on a stored object', async () => {
    expect(await judge(BY_USER, ociRepository())).toBe('passes');
    expect(await judge(BY_USER, foreign())).toMatch(/^warn .*depends on who writes/);
    expect(await judge(BY_USER, foreign(), { isStored: true })).toBe('passes');
  });

  test('the proxy asks who writes', async () => {
    const ask = (user) =>
      decide(requestOf(foreign()), policyOf(BY_USER), { identify: async () => user, stampedByServe: false });
    expect((await ask(ALICE)).findings).toMatchObject([{ severity: 'deny' }]);
    expect((await ask({ username: 'root', groups: [] })).findings).toEqual([]);
  });

  test('a file is a creation, and a stored object an update to itself', async () => {
    expect(await judge("request.operation == 'CREATE' && oldObject == null", release())).toBe('passes');
    expect(await judge("request.operation == 'UPDATE' && oldObject == object", release(), { isStored: true })).toBe(
      'passes',
    );
  });

  test('a manifest is not denied for what its build decides', async () => {
    const inFile = (rule, object) => judge(rule, object, { fromFile: true });
    expect(await inFile(OURS, foreign({ url: 'oci://${REGISTRY}/app' }))).toBe('passes');
    expect(await inFile('has(object.spec.verify)', foreign({ interval: undefined }))).toBe('passes');
    expect(await inFile(OURS, foreign({ interval: undefined }))).toMatch(/^deny/);
    const unplaced = { ...foreign(), metadata: { name: 'a' } };
    expect(await inFile("request.namespace == 'shop'", unplaced)).toMatch(/^warn .*depends on the namespace/);
  });
});
