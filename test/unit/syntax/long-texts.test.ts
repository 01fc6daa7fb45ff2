import { expect, test } from 'vitest';
import { isIgnored, parseIgnorePatterns } from '../../../src/syntax/ignore-patterns.js';
import { compileRange } from '../../../src/syntax/semver-match.js';
import { assignmentsOf } from '../../../src/syntax/set-value.js';

// A pattern that backtracks takes minutes on one of these.
const long = (piece) => piece.repeat(300_000);

test('an ignore pattern may be long', () => {
  const patterns = parseIgnorePatterns(`a${long(' ')}b\n${long('*')}.md\n${long('**/')}x\nkept\\   \nbare  `);
  const paths = ['a/b.md', 'a/x', 'kept ', 'bare', 'kept', 'a/b.yaml'];
  expect(paths.filter((path) => isIgnored(patterns, path))).toEqual(['a/b.md', 'a/x', 'kept ', 'bare']);
});

test('a long word is no range of versions', () => {
  expect(compileRange(long('a'))).toBeUndefined();
});

test('a value for a targetPath may hold many quotes', () => {
  expect(assignmentsOf('a', `'x${long("'")}x'`)[0].value).toHaveLength(300_002);
});

test('a value for a targetPath makes no endless or bottomless lists', () => {
  expect(assignmentsOf('a', `1,b${'[0]'.repeat(9000)}=1`)).toBeUndefined();
  expect(assignmentsOf('a', `1${',b[65536][65536]=1'.repeat(1000)}`)).toBeUndefined();
});
