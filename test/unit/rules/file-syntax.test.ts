import { expect, test } from 'vitest';
import { checkTexts, findingsOf, releaseText } from '../../support/check.js';
import { ONLY_GO_PARSES, NOBODY_PARSES } from '../../support/yaml-dialect.js';

test.each(NOBODY_PARSES)('%j is reported on line %i', async (spec, line) => {
  const { findings } = await checkTexts(releaseText(spec));
  expect(findings).toMatchObject([{ rule: 'file-syntax', severity: 'deny', line }]);
});

test.each(ONLY_GO_PARSES)('%j parses, as it does for kustomize', async (spec) => {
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
