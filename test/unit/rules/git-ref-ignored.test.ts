import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const check = (ref) => findings('git-ref-ignored', gitRepository({ ref }), { fromFile: true });

test.each([
  ['tag', 'branch'],
  ['semver', 'branch'],
  ['tag', 'semver'],
  ['name', 'tag'],
  ['commit', 'tag'],
  ['commit', 'semver'],
])('%s wins over %s', (winner, loser) => {
  expect(check({ [loser]: 'a', [winner]: 'b' })).toEqual([
    expect.stringContaining(`spec.ref.${loser}: ref.${winner} wins`),
  ]);
});

test.each([
  { branch: 'a' },
  { branch: 'a', commit: 'b' },
  { name: 'a', commit: 'b' },
  { branch: 'a', tag: '' },
  { branch: 'a', tag: '${TAG}' },
])('passes %j', (ref) => {
  expect(check(ref)).toEqual([]);
});
