import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const url = 'ssh://git@example.com/a';

test.each([{ url }, { url, secretRef: {} }, { provider: 'github' }])('denies %j', (spec) => {
  expect(findings('git-secret-required', gitRepository(spec))).toEqual([
    expect.stringMatching(/^deny spec.secretRef:/),
  ]);
});

test.each([{}, { provider: 'azure' }, { url, secretRef: { name: 'key' } }, { url, interval: undefined }])(
  'admits %j in a file',
  (spec) => {
    expect(findings('git-secret-required', gitRepository(spec), { fromFile: true })).toEqual([]);
  },
);
