import { describe, expect, test } from 'vitest';
import { loadPolicy } from '../../../../src/engine/policy/load.js';
import { parsePolicy } from '../../../../src/engine/policy/parse.js';
import { builtInRules } from '../../../../src/engine/rules.js';
import { judgeObject } from '../../../../src/engine/run-rules.js';
import { formatField } from '../../../../src/syntax/json.js';

function review(policy, spec, { old, fromFile, kind = 'HelmRelease', namespace = 'shop' } = {}) {
  const request = { kind, namespace, name: 'basket', object: { spec }, oldObject: old && { spec: old } };
  const rules = policy.rules.filter((rule) => !builtInRules.includes(rule));
  const { findings, failures } = judgeObject(request, { ...policy, rules }, { fromFile });
  expect(failures).toEqual([]);
  return findings;
}

const policyOf = (test) =>
  parsePolicy(JSON.stringify({ customRules: [{ id: 'x', kinds: ['HelmRelease'], message: 'no', ...test }] }), 'p.json');
const fields = (test, spec, options?) => review(policyOf(test), spec, options).map(({ field }) => formatField(field));

test.each([
  [{ path: '$.spec.a.b', required: true }, {}, ['spec.a.b']],
  [{ path: '$.spec.a', required: true }, { a: '' }, ['spec.a']],
  [{ path: '$.spec.a', required: true }, { a: null }, ['spec.a']],
  [{ path: '$.spec.a', required: true }, { a: false }, []],
  [{ path: '$.spec.a[*].b.c', required: true }, { a: [{ b: { c: 1 } }, {}] }, ['spec.a[1].b.c']],
  [{ path: '$.spec.a[*].b', required: true }, {}, []],
  [{ path: '$.spec.a', forbidden: true }, { a: false }, ['spec.a']],
  [{ path: '$.spec.a', forbidden: true }, { a: null }, []],
  [{ path: "$.spec.a[?(@.kind=='Secret')]", forbidden: true }, { a: [{}, { kind: 'Secret' }] }, ['spec.a[1]']],
  [{ path: '$.spec.a[*]', oneOf: ['x', 2] }, { a: ['x', 2, 'y', '', ['x']] }, ['spec.a[2]', 'spec.a[3]', 'spec.a[4]']],
  [{ path: '$.spec.a', oneOf: ['x'] }, {}, []],
  [{ path: '$.spec.a', oneOf: ['x'], required: true }, {}, ['spec.a']],
  [{ path: ['$.spec.a', '$.spec.b'], pattern: '^\\d+$' }, { a: 12, b: '12\nx' }, ['spec.b']],
  [
    { path: '$.spec.a[*]', pattern: 'v', notPattern: '(?i)rc' },
    { a: ['v1', 'v1-RC', '1'] },
    ['spec.a[1]', 'spec.a[2]'],
  ],
])('%j on %j', (test, spec, expected) => {
  expect(fields(test, spec)).toEqual(expected);
});

test('an object too large to test does not pass', () => {
  expect(fields({ path: '$.spec.a[*]', notPattern: 'y' }, { a: Array(30_000).fill('x') })).toEqual(['spec']);
  expect(fields({ path: '$.spec.a', notPattern: 'y' }, { a: 'x'.repeat(200_000) })).toEqual(['spec.a']);
});

test('a kept value is a warning, another wrong one is denied, and neither is quoted', () => {
  const policy = policyOf({ path: '$.spec.values.key', oneOf: ['x'] });
  const old = { values: { key: 'hunter2' } };
  expect(review(policy, old, { old })).toMatchObject([{ severity: 'warn', message: 'no' }]);
  expect(review(policy, { values: { key: 'hunter3' } }, { old })).toMatchObject([{ severity: 'deny', message: 'no' }]);
});

test('in files, variables and fragments pass', () => {
  const fromFile = true;
  expect(fields({ path: '$.spec.a', oneOf: ['x'] }, { a: '${A}' }, { fromFile })).toEqual([]);
  expect(fields({ path: '$.spec.a', oneOf: ['x'] }, { a: '${A}' })).toEqual(['spec.a']);
  expect(fields({ path: '$.spec.a', required: true }, { values: {} }, { fromFile })).toEqual([]);
  expect(fields({ path: '$.spec.a', required: true }, { chartRef: { name: 'basket' } }, { fromFile })).toEqual([
    'spec.a',
  ]);
});

describe('the shipped examples', () => {
  const rulesOf = async (name, spec, options?) =>
    review(await loadPolicy(`examples/policies/${name}.yaml`), spec, options).map(({ rule }) => rule);

  test.each([
    ['https://github.com/acme/app', []],
    ['ssh://git@git.example.com:2222/acme/app', []],
    ['https://github.com.attacker.example/acme/app', ['git-host-allowed']],
    ['https://github.com@attacker.example/acme/app', ['git-host-allowed']],
    ['https://attacker.example/@github.com/', ['git-host-allowed']],
  ])('allowed Git hosts: %s', async (url, expected) => {
    expect(await rulesOf('allowed-git-hosts', { url }, { kind: 'GitRepository' })).toEqual(expected);
  });

  test.each([
    [{ values: { image: { tag: '1.2' }, job: { image: 'job:1.2' } } }, []],
    [{ values: { web: { image: { tag: 'latest' } } } }, ['image-tag-not-latest']],
    [{ postRenderers: [{ kustomize: { images: [{ newTag: 'latest' }] } }] }, ['image-tag-not-latest']],
    [{ values: { image: 'app:latest' } }, ['image-not-latest']],
  ])('no latest tag: %j', async (spec, expected) => {
    expect(await rulesOf('no-latest-tag', spec)).toEqual(expected);
  });

  test('a required service account', async () => {
    expect(await rulesOf('required-service-account', {})).toEqual(['service-account-required']);
    expect(await rulesOf('required-service-account', { serviceAccountName: 'deployer' })).toEqual([]);
    expect(await rulesOf('required-service-account', {}, { namespace: 'flux-system' })).toEqual([]);
  });
});
