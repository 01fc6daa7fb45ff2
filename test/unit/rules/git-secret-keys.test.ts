import { expect, test } from 'vitest';
import { findings, gitRepository, holder } from '../../support/rules.js';

const check = (stringData, url = 'ssh://git@example.com/a') =>
  findings('git-secret-keys', gitRepository({ url, secretRef: { name: 'settings' } }), {
    others: [holder({ kind: 'Secret', stringData })],
    fromFile: true,
  });

test('names the missing keys', () => {
  expect(check({ identity: 'x' })).toEqual([expect.stringContaining('add known_hosts')]);
  expect(check({ password: 'x' })).toEqual([expect.stringContaining('add identity and known_hosts')]);
});

test('passes both keys, a Secret that is filled in later, and HTTPS', () => {
  expect(
    [check({ identity: 'x', known_hosts: 'x' }), check({}), check({ password: 'x' }, 'https://example.com/a')].flat(),
  ).toEqual([]);
});
