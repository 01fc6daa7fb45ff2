import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const check = (ref) => findings('git-ref', gitRepository({ ref }), { fromFile: true });
const commit = '0a1b2c3d4e'.repeat(4);

test.each([
  { commit },
  { branch: 'release/1.x' },
  { tag: 'app@1.0.0+b' },
  { name: 'refs/tags/v1^{}' },
  { name: 'HEAD' },
  { semver: '^1' },
  { tag: '${TAG:=v1}' },
  { tag: 'v1', branch: '*' },
])('admits %j', (ref) => {
  expect(check(ref)).toEqual([]);
});

test.each([
  { commit: '0a1b2c3' },
  { commit: `main@sha1:${commit}` },
  { name: 'main' },
  { name: 'refs/heads/' },
  { tag: 'v1.*' },
  { tag: '^1.2' },
  { branch: 'main ' },
  { branch: 'a..b' },
])('denies %j', (ref) => {
  expect(check(ref)).toEqual([expect.stringContaining(`deny spec.ref.${Object.keys(ref)[0]}:`)]);
});

test.each([
  { branch: 'refs/heads/main' },
  { branch: 'origin/main' },
  { tag: 'refs/tags/v1' },
  { tag: '1.x' },
  { tag: '>=1.0.0' },
])('warns on %j', (ref) => {
  expect(check(ref)).toEqual([expect.stringMatching(/^warn/)]);
});
