import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const check = (url, options) => findings('git-url', gitRepository({ url }), options);

test.each([
  'ssh://git@example.com:22/a/b.git',
  'ssh://git@example.com:/a/b',
  'https://me@corp@example.com/My%20Project/_git/a',
  'https://example.com/My Project',
  'http://[::1]:8080/a',
  'http://git_server/a?x=%',
])('admits %s', (url) => {
  expect(check(url)).toEqual([]);
});

test.each([
  ['ssh://git@example.com:acme/a.git', 'must be a port'],
  ['https://example.com:99999/a', 'must be a port'],
  ['git@example.com:acme/a.git', 'must start with'],
  ['git://example.com/a', 'must start with'],
  ['https://example.com/a\n', 'newline'],
  ['https://exam ple.com/a', 'the host'],
  ['https://[::1/a', 'the host'],
  ['https:///a', 'no host'],
  ['https://example.com/100%', '%25'],
  ['https://me:hunter^2@example.com/a', 'secretRef'],
])('denies %j without quoting it', (url, text) => {
  expect(check(url)).toEqual([expect.stringMatching(new RegExp(`^deny spec.url: .*${text}`))]);
  expect(check(url)[0]).not.toMatch(/hunter|example/);
});

test('warns on a web page', () => {
  expect(check('https://github.com/acme/a/tree/main/charts')).toEqual([expect.stringMatching(/^warn/)]);
});

test('waits for substitution in files', () => {
  expect(check('ssh://git@${HOST}:${PORT}/a', { fromFile: true })).toEqual([]);
});
