import { expect, test } from 'vitest';
import { patched, reporterFor } from '../../support/patch-review.js';

const report = reporterFor('patch-cannot-apply');
const ops = (...operations) => patched(operations.map((rest) => `- {op: ${rest}}\n`).join(''));

test.each([
  ['a removed kind', ops('remove, path: /kind'), /^deny:1: .*without a kind/],
  ['removed metadata', ops('remove, path: /metadata'), /^deny:1: .*without metadata.name/],
  ['a name moved away', ops('move, from: /metadata/name, path: /a'), /without metadata.name/],
  ['an empty name', ops('replace, path: /metadata/name, value: ""'), /without metadata.name/],
  ['a new object without a kind', ops('replace, path: "", value: {metadata: {name: a}}'), /without a kind/],
  ['annotations as a list', ops('add, path: /metadata/annotations, value: [{a: b}]'), /annotations a list/],
  [
    'a second removal',
    ops('remove, path: /a/b', 'remove, path: /a/b'),
    /^deny:2: path "\/a\/b" does not exist after the remove/,
  ],
  ['a move into itself', ops('move, from: /spec, path: /spec/old'), /^deny:1: /],
  [
    'a step below null',
    ops('add, path: /a, value: null', 'add, path: /a/b, value: 1'),
    /^deny:2: .*below the plain value/,
  ],
  ['a parent that the new map lacks', ops('add, path: /a, value: {}', 'add, path: /a/b/c, value: 1'), /^deny:2: /],
  ['a key in a new list', ops('add, path: /a, value: []', 'add, path: /a/b, value: 1'), /^deny:2: .*needs an index/],
])('reports %s', (_, object, finding) => expect(report(object)).toMatch(finding));

test.each([
  ['a kind that is put back', ops('remove, path: /kind', 'add, path: /kind, value: A')],
  ['a copied name', ops('copy, from: /a, path: /metadata/name')],
  ['one index removed twice', ops('remove, path: /a/0', 'remove, path: /a/0')],
  ['a move into the next item', ops('move, from: /a/0, path: /a/0/old')],
  ['replacing a key that is absent', ops('remove, path: /a', 'replace, path: /a, value: 1')],
  ['a key that Go respells', ops('add, path: /a, value: {on: {}}', 'add, path: /a/true/b, value: 1')],
])('is silent on %s', (_, object) => expect(report(object)).toBe(''));

test('in a file, a variable may be a map', () => {
  const object = patched('- op: add\n  path: /a\n  value: ${MAP}\n- op: remove\n  path: /a/b');
  expect(report(object, { fromFile: true })).toBe('');
  expect(report(object)).toMatch(/^deny:5: /);
});
