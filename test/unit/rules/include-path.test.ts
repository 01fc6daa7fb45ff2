import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const check = (...entries) =>
  findings(
    'include-path',
    gitRepository({ include: entries.map((entry) => ({ repository: { name: 'values' }, ...entry })) }),
    { fromFile: true },
  );

test.each(['.', './', '/', '..', 'a/..', '.git'])('denies %s', (toPath) => {
  expect(check({ toPath })).toEqual([expect.stringMatching(/^deny spec.include\[0\].toPath:/)]);
});

test.each([undefined, '', 'a/b/', './a', '/a', '..a', 'a/../b', '${DIR}/..'])('admits %j', (toPath) => {
  expect(check({ toPath })).toEqual([]);
});

test('warns where ".." is stopped', () => {
  expect(check({ toPath: '../a' })).toEqual([expect.stringMatching(/^warn .*write "a"/)]);
  expect(check({ fromPath: '../a' })).toEqual([expect.stringMatching(/^warn .*fromPath/)]);
});

test('denies a path that an earlier include has made', () => {
  expect(check({}, { toPath: './values/' })).toEqual([expect.stringMatching(/^deny spec.include\[1\]/)]);
  expect(check({ toPath: 'a/b' }, { toPath: 'a' })).toEqual([expect.stringMatching(/^deny .*move this include above/)]);
  expect(check({ toPath: 'a' }, { toPath: 'a/b' }, { toPath: 'ab' })).toEqual([]);
});

test('only warns when both may be files', () => {
  expect(check({ fromPath: 'a.yaml' }, { fromPath: 'b.yaml' })).toEqual([expect.stringMatching(/^warn/)]);
});
