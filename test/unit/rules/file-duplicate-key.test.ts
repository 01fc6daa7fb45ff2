import { expect, test } from 'vitest';
import { checkTexts, releaseText } from '../../support/check.js';

const twice = releaseText('  values:\n    a: 1\n    "a": 2\n');

test('the second key is denied', async () => {
  const { findings } = await checkTexts(twice);
  expect(findings).toMatchObject([
    { rule: 'file-duplicate-key', severity: 'deny', line: 10, column: 5, name: 'basket' },
  ]);
});

test('in a patch file it is a warning', async () => {
  const { findings } = await checkTexts({ 'p.yaml': twice, 'kustomization.yaml': 'patches: [{path: p.yaml}]' });
  expect(findings).toMatchObject([{ rule: 'file-duplicate-key', severity: 'warn' }]);
});

test.each([
  releaseText('  values:\n    a: &a {b: 1}\n    c:\n      <<: *a\n      b: 2\n'),
  `${releaseText()}---\napiVersion: v1\nkind: Service\nkind: Service\n`,
])('overriding a merged key, and other kinds, are left alone', async (text) => {
  expect((await checkTexts(text)).findings).toEqual([]);
});
