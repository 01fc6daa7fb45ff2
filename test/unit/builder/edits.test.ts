import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editsBetween } from '../../../src/builder/repair/edits.js';

const editsIn = (old, text) => editsBetween(old, text).filter((part) => typeof part !== 'string');

test('none of the edits give the old text, and all give the new one', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab ,:[]{}$\n\r'), maxLength: 40 });
  fc.assert(
    fc.property(text, text, (old, fresh) => {
      const sideOf = (key) => editsBetween(old, fresh).map((part) => (typeof part === 'string' ? part : part[key]));
      expect([sideOf('removed').join(''), sideOf('written').join('')]).toEqual([old, fresh]);
    }),
  );
});

test('a corrected entry is one edit, and an added one another', () => {
  expect(editsIn('resources: [a, web.yml]', 'resources: [a, spare.yaml, web.yaml]')).toEqual([
    { removed: '', written: ', spare.yaml' },
    { removed: ', web.yml', written: ', web.yaml' },
  ]);
});

test('an address with a variable, and a block that is indented, are each one edit', () => {
  expect(editsIn('url: https://a.${A}/a', 'url: https://b.${B}/b')).toHaveLength(1);
  expect(editsIn('a:\nb: 1\nc: 2', 'a:\n  b: 1\n  c: 2')).toHaveLength(1);
});
