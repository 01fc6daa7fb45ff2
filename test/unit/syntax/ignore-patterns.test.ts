import { expect, test } from 'vitest';
import { isIgnored, parseExclusions, parseIgnorePatterns } from '../../../src/syntax/ignore-patterns.js';

test.each([
  ['*.png', 'a/b.png', true],
  ['*.png', 'a.png/b', true],
  ['docs/', 'a/docs/b', true],
  ['docs/', 'a/docs', false],
  ['/docs', 'a/docs/b', false],
  ['a/b', 'c/a/b', false],
  ['a/**/c', 'a/c', true],
  ['a/**/c', 'a/x/y/c/d', true],
  ['a/**', 'a/x/y', true],
  ['[a-c]?.md', 'bx.md', true],
  ['[^a-c].md', 'b.md', false],
  ['[a.md', '[a.md', false],
  ['# a', '# a', false],
  ['/*\n!/apps/shop', 'apps/shop/a.yaml', false],
  ['/*\r\n!/apps/shop\r\n', 'apps/other/a.yaml', true],
  [`${'*a'.repeat(40)}b`, 'a'.repeat(200), false],
])('%j on %s: %s', (patterns, path, ignored) => {
  expect(isIgnored(parseIgnorePatterns(patterns), path)).toBe(ignored);
});

test("a folder's patterns hold below it only", () => {
  const patterns = parseIgnorePatterns('/a.yaml', ['apps']);
  expect(['apps/a.yaml', 'a.yaml', 'apps/b/a.yaml'].filter((path) => isIgnored(patterns, path))).toEqual([
    'apps/a.yaml',
  ]);
});

test('after two stars, a .sourceignore tries only the first name that matches, and --exclude every one', () => {
  const paths = ['app/base/a.yaml', 'base/app/base/a.yaml'];
  const ignoredBy = (patterns) => paths.map((path) => isIgnored(patterns, path));
  expect(ignoredBy(parseIgnorePatterns('**/base/a.yaml'))).toEqual([true, false]);
  expect(ignoredBy(parseExclusions(['**/base/a.yaml']))).toEqual([true, true]);
});
