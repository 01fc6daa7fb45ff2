import { expect, test } from 'vitest';
import { parsePolicy } from '../../../../src/engine/policy/parse.js';

test.each([
  ['brackets', `rules: ${'['.repeat(20_000)}${']'.repeat(20_000)}`],
  ['dashes', `rules:\n  ${'- '.repeat(20_000)}x\naudit: true\n`],
])('deep nesting by %s is named as that', (_, text) => {
  expect(() => parsePolicy(text, 'policy.yaml')).toThrow(/^policy.yaml:\d+:\d+: the file nests too deeply/);
});

test('a no-break space is named', () => {
  expect(() => parsePolicy('audit:\u00a0true\nrules: {}\n', 'policy.yaml')).toThrow(
    /^policy.yaml:1:1: .*no-break space/,
  );
});
