import { expect, test } from 'vitest';
import { repositoryOf } from '../../../src/builder/remote-url.js';

test.each([
  ['https://github.com/Acme/fleet', 'git@github.com:acme/fleet.git'],
  ['https://token@github.com/acme/fleet.git/', 'ssh://git@ssh.github.com:443/acme/fleet'],
  ['https://acme@dev.azure.com/acme/shop/_git/fleet', 'git@ssh.dev.azure.com:v3/acme/shop/fleet'],
])('%s is %s', (one, other) => {
  expect(repositoryOf(one)).toBe(repositoryOf(other));
  expect(repositoryOf(one)).not.toBe(repositoryOf(other.replace('fleet', 'fleet2')));
});
