import { describe, expect, test } from 'vitest';
import { parsePolicy } from '../../../src/engine/policy/parse.js';
import { ignoreCommentsIn } from '../../../src/syntax/ignore-marks.js';
import { checkTexts, releaseText } from '../../support/check.js';

const IGNORE = '# fluxgate: ignore[field-unknown] the next Flux has it';

/** The spec's first own line is the eighth. */
async function outcome(spec, policy = '') {
  const { findings, summary } = await checkTexts(releaseText(spec), parsePolicy(policy, 'policy.yaml'));
  return [...findings.map(({ line, rule }) => `${line} ${rule}`), `${summary.ignored} ignored`];
}
async function messageOf(spec, policy = '') {
  const { findings } = await checkTexts(releaseText(spec), parsePolicy(policy, 'policy.yaml'));
  return findings.find(({ rule }) => rule === 'ignore-unused')?.message;
}

describe('a comment accepts', () => {
  test.each([
    ['on its line', `  one: 1 ${IGNORE}\n  two: 2\n`, ['9 field-unknown']],
    ['on the line below', `  ${IGNORE}\n  one: 1\n  two: 2\n`, ['10 field-unknown']],
    ['after another comment on its line', `  one: 1 # renovate: depName=a ${IGNORE}\n`, []],
    ['with loose spacing', '  one: 1 #fluxgate:ignore[ field-unknown ] - soon\n', []],
    ['with Windows line ends', `  ${IGNORE}\r\n  one: 1\r\n`, []],
  ])('%s', async (_, spec, left) => {
    expect(await outcome(spec)).toEqual([...left, '1 ignored']);
  });

  test('several rules, in a list or in a stack', async () => {
    const line = '  dependsOn: [{ name: basket, late: true }]\n';
    const own = '# fluxgate: ignore[depends-on-self] a test';
    expect(await outcome(`  ${own}\n  ${IGNORE}\n${line}`)).toEqual(['2 ignored']);
    expect(await outcome(`  # fluxgate: ignore[depends-on-self, field-unknown] a test\n${line}`)).toEqual([
      '2 ignored',
    ]);
  });

  test('and the report keeps the finding with its reason', async () => {
    const { ignored, summary } = await checkTexts(releaseText(`  one: 1 ${IGNORE}\n`));
    expect(ignored).toMatchObject([{ rule: 'field-unknown', line: 8, reason: 'the next Flux has it' }]);
    expect(summary).toMatchObject({ warnings: 0, ignored: 1 });
  });

  const POINTER = '# fluxgate: ignore[patch-pointer] a test';
  const patch = (header, path) => `  postRenderers:
    - kustomize:
        patches:
          - target: { kind: Deployment }
            patch: | ${header}
              - op: remove
                path: ${path}
`;

  test('within a patch, or on its key', async () => {
    expect(await outcome(patch('', 'spec'))).toEqual(['14 patch-pointer', '0 ignored']);
    expect(await outcome(patch('', `spec ${POINTER}`))).toEqual(['1 ignored']);
    expect(await outcome(patch(POINTER, 'spec'))).toEqual(['1 ignored']);
    expect(await outcome(patch('', `/spec ${POINTER}`))).toEqual(['14 ignore-unused', '0 ignored']);
    expect(await outcome(patch('', `"spec ${POINTER}"`))).toEqual(['14 patch-pointer', '0 ignored']);
  });
});

describe('a comment does not accept', () => {
  test('the line below one that it trails, or one further down', async () => {
    expect(await outcome(`  timeout: 1m ${IGNORE}\n  one: 1\n`)).toEqual([
      '8 ignore-unused',
      '9 field-unknown',
      '0 ignored',
    ]);
    expect(await outcome(`  ${IGNORE}\n\n  one: 1\n`)).toEqual(['8 ignore-unused', '10 field-unknown', '0 ignored']);
  });

  test.each(['mine', 'field-unknown'])('a custom rule with the id %s', async (id) => {
    const policy = `customRules: [{ id: ${id}, kinds: [HelmRelease], path: $.spec.timeout, forbidden: true, message: a }]`;
    const spec = `  timeout: 1m # fluxgate: ignore[${id}] please\n`;
    expect(await outcome(spec, policy)).toEqual([`8 ${id}`, '8 ignore-unused', '0 ignored']);
    expect(await messageOf(spec, policy)).toContain('is a custom rule');
  });
});

test.each([
  ['double quotes', `  one: "a ${IGNORE}"\n`, 8],
  ['single quotes over two lines', `  values: { a: 'b\n    ${IGNORE}' }\n  one: 1\n`, 10],
  ['a plain string', `  one: a${IGNORE}\n`.replace(': ignore', ':ignore'), 8],
  ['the last line of a block', `  values:\n    readme: |\n      ${IGNORE}\n  one: 1\n`, 11],
  ['a block, where it is malformed', '  values:\n    readme: |\n      # fluxgate: ignore[RULE]\n  one: 1\n', 11],
  ['a folded block', `  values:\n    readme: >\n      ${IGNORE}\n  one: 1\n`, 11],
  ['a line that is commented out', `  # two: 2 ${IGNORE}\n  one: 1\n`, 9],
  ['prose', '  # fluxgate: ignores nothing here\n  one: 1\n', 9],
])('what looks like one in %s does nothing', async (_, spec, line) => {
  expect(await outcome(spec)).toEqual([`${line} field-unknown`, '0 ignored']);
});

test.each([
  ['# fluxgate: ignore[field-unknown]', 'malformed'],
  ['# fluxgate: ignore field-unknown soon', 'malformed'],
  ['# fluxgate: ignore[] soon', 'malformed'],
  ['# fluxgate: ignore[*] soon', 'malformed'],
  ['# fluxgate: ingore[field-unknown] soon', 'malformed'],
  ['# Fluxgate-Ignore: field-unknown soon', 'malformed'],
  ['# fluxgate: ignore[feild-unknown] soon', 'write "field-unknown"'],
])('%s accepts nothing, and is pointed out', async (comment, advice) => {
  expect(await outcome(`  one: 1 ${comment}\n`)).toEqual(['8 field-unknown', '8 ignore-unused', '0 ignored']);
  expect(await messageOf(`  one: 1 ${comment}\n`)).toContain(advice);
});

test.each([
  ['needs a build', 'values-ignored', ''],
  ['needs a change', 'change-immutable', ''],
  ['needs other files', 'depends-on-cycle', ''],
  ['is off', 'field-unknown', 'rules: { field-unknown: off }'],
  ['is lifted for the object', 'field-unknown', "exemptions: [{ namespaces: ['*'], names: [basket] }]"],
  ['is named with ignore-unused', 'field-unknown, ignore-unused', ''],
  ['ran, while ignore-unused is off', 'field-unknown', 'rules: { ignore-unused: off }'],
])('one is not unused where its rule %s', async (_, rule, policy) => {
  expect(await outcome(`  timeout: 1m # fluxgate: ignore[${rule}] a test\n`, policy)).toEqual(['0 ignored']);
});

test('one is not unused in a file that does not parse', async () => {
  expect(await outcome(`  timeout: 1m ${IGNORE}\n  a: [\n`)).not.toContain('8 ignore-unused');
});

test('comments are found among the actions of a template', () => {
  const template = `{{- /* it's "a" */}}\n{{- if .Values.a }}\nname: {{ include "a" . | quote }} ${IGNORE}\n{{- end }}\n${IGNORE}\nb: 1\n`;
  expect(ignoreCommentsIn(template).map(({ line, first }) => [line, first])).toEqual([
    [3, 3],
    [5, 6],
  ]);
});
