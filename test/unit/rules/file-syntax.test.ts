import { expect, test } from 'vitest';
import { readSourceFile } from '../../../src/check/source-file.js';
import { checkTexts, findingsOf, releaseText } from '../../support/check.js';
import { NOBODY_PARSES, ONLY_GO_PARSES, ONLY_GO_READS } from '../../support/yaml-dialect.js';

test.each(NOBODY_PARSES)('%j is reported on line %i', async (spec, line) => {
  const { findings } = await checkTexts(releaseText(spec));
  expect(findings).toMatchObject([{ rule: 'file-syntax', severity: 'deny', line }]);
});

test.each(ONLY_GO_PARSES)('%j parses, as it does for kustomize', async (spec, values) => {
  const { manifests } = readSourceFile({ path: 'a.yaml', text: releaseText(spec) });
  expect(manifests[0]?.value.spec.values).toEqual(values);
  expect(await checkTexts(releaseText(spec))).toMatchObject({ findings: [], summary: { objects: 1 } });
});

test('aliases that expand without end, and endless nesting, are refused', async () => {
  const levels = Array.from({ length: 12 }, (_, n) => `    a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]\n`);
  const bomb = releaseText(`  values:\n    a0: &a0 x\n${levels.join('')}`);
  expect(await findingsOf('file-syntax', bomb)).toEqual([expect.stringContaining('aliases expand to more than')]);
  const deep = releaseText(`  values: ${'['.repeat(20_000)}${']'.repeat(20_000)}`);
  expect(await findingsOf('file-syntax', deep)).toHaveLength(1);
});

test('template actions inside a string do not hide a broken file', async () => {
  const text = releaseText('  values:\n    a: |\n      {{ .Release.Name }}\n    b: "{{ x }}"\n    c: d: e\n');
  expect(await findingsOf('file-syntax', text)).toEqual([expect.stringMatching(/^12:/)]);
});

test("a broken file that is not Flux's is skipped", async () => {
  const { findings, summary } = await checkTexts('apiVersion: v1\nkind: ConfigMap\ndata: [\n');
  expect(findings).toEqual([]);
  expect(summary.skipped.notFlux).toBe(1);
});

test.each(ONLY_GO_READS)('what only kustomize reads is a warning, case %#', async (spec) => {
  const { findings } = await checkTexts(releaseText(spec));
  const message = expect.stringMatching(/^the file is not checked/);
  expect(findings).toMatchObject([{ rule: 'file-syntax', severity: 'warn', message }]);
});

const chainOfAliases = Array.from({ length: 600 }, (_, n) => `    a${n + 1}: &a${n + 1} [*a${n}]\n`).join('');

test.each([
  ['lists in brackets', `  values: ${'['.repeat(20_000)}${']'.repeat(20_000)}`],
  ['maps in braces', `  values: ${'{a: '.repeat(5000)}${'}'.repeat(5000)}`],
  ['dashes', `  values:\n    ${'- '.repeat(20_000)}x\n  suspend: true\n`],
  ['indentation', Array.from({ length: 3000 }, (_, n) => `${' '.repeat(n + 2)}a:\n`).join('') + 'b: 1\n'],
  ['aliases', `  values:\n    a0: &a0 x\n${chainOfAliases}`],
])('deep nesting by %s is named as that', async (_, spec) => {
  expect(await findingsOf('file-syntax', releaseText(spec))).toEqual([expect.stringMatching(/nests deeper than \d+/)]);
});

test('a quoted "<<" is a key like any other', async () => {
  expect(await findingsOf('file-syntax', releaseText('  values:\n    "<<": 1\n'))).toEqual([]);
});

test("JSON keeps its own escapes, which Go's YAML lacks", async () => {
  const json = String.raw`{"apiVersion": "helm.toolkit.fluxcd.io\/v2", "kind": "HelmRelease"}`;
  expect(await checkTexts({ 'a.json': json })).toMatchObject({ findings: [], summary: { objects: 1 } });
});

test.each([
  ['kustomization.yaml', 'resources:\n  - a.yaml\n - b.yaml\n', 'deny'],
  ['kustomization.yml', 'resources: [a.yaml\n', 'deny'],
  ['Kustomization', 'resources:\n\t- a.yaml\n', 'deny'],
  ['kustomization.yaml', ' kind: Kustomization\nresources: [a.yaml]\n', 'deny'],
  ['component.yaml', 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\na: b: c\n', 'deny'],
  ['kustomization.yaml', 'resources: [a.yaml]\n---\nunread: [\n', 'warn'],
])('a broken %s is reported: %j', async (name, text, severity) => {
  expect((await checkTexts({ [name]: text })).findings).toMatchObject([{ rule: 'file-syntax', severity }]);
});

test.each(['  suspend:\u00a0true\n  timeout: 1m\n', '  values:\n    a:\u00a01\n    b: 2\n'])(
  'a no-break space is named: %j',
  async (spec) => {
    expect(await findingsOf('file-syntax', releaseText(spec))).toEqual([expect.stringContaining('no-break space')]);
  },
);
