import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Locator } from '../../../src/check/position.js';

const manifest = { document: 0, root: [] };

test('a position inside a string leads to its character, in every style of string', () => {
  const word = fc.constantFrom('a', "it's", '"q"', 'b\\c', 'é😀', '- op:', '#', 'long'.repeat(12));
  const line = fc.array(word, { maxLength: 5 }).map((words) => words.join(' '));
  const lines = fc.array(line, { maxLength: 4 });
  const style = fc.constantFrom('BLOCK_LITERAL', 'BLOCK_FOLDED', 'QUOTE_DOUBLE', 'QUOTE_SINGLE', 'PLAIN');

  fc.assert(
    fc.property(lines, line, lines, style, fc.constantFrom('\n', '\r\n'), (above, left, below, type, lineEnd) => {
      const patch = [...above, `${left} X`, ...below].join('\n');
      const options = { defaultStringType: type, defaultKeyType: 'PLAIN' };
      const text = stringify({ spec: { patch, next: 1 } }, options).replaceAll('\n', lineEnd);
      const fault = { field: ['spec', 'patch'], line: above.length + 1, column: left.length + 2 };
      expect(new Locator(text).offsetOf(manifest, fault)).toBe(text.indexOf('X'));
    }),
    { seed: 6, numRuns: 500 },
  );
});

test.each([
  [{ field: ['spec', 'list', 1] }, 4, 7],
  [{ field: ['spec', 'absent', 'deeper'] }, 1, 1],
  [{ field: ['spec', 'patch'] }, 5, 3],
  [{ field: ['spec', 'patch'], line: 2 }, 7, 7],
  [{ field: ['spec', 'patch'], line: 1, column: 99 }, 6, 7],
  [{ field: ['spec', 'patch'], line: 99 }, 7, 9],
])('%j is at %i:%i', (fault, line, column) => {
  const locator = new Locator('spec:\n  list:\n    - a\n    - b\n  patch: | # note\n    one\n      two\nnext: 1\n');
  expect(locator.positionAt(locator.offsetOf(manifest, fault))).toEqual({ line, column });
});
