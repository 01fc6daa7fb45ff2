import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readDocument } from '../../../src/syntax/go-yaml/document.js';
import { Extent } from '../../../src/syntax/go-yaml/extent.js';
import { plainType } from '../../../src/syntax/go-yaml/scalar-type.js';
import { readJson } from '../../../src/syntax/patch/json-document.js';

function plain(node) {
  if (node.type === 'scalar') return node.value;
  if (node.type === 'list') return node.items.map(plain);
  return Object.fromEntries(node.pairs.map(({ key, value }) => [plain(key), plain(value)]));
}
const read = (text, version = 2) =>
  plain(readDocument(text, { dialect: `go-yaml-v${version}`, extent: new Extent() }).root);

const text = fc.string({ unit: fc.constantFrom(...'ab  \n:#-"\'\\[{,é😀') });
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.array(tie('data')),
    fc.dictionary(text, tie('data'), { noNullPrototype: true }),
  ),
}));

test('reads back what the yaml package writes', () => {
  const styles = fc.record({
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 80),
  });
  // The yaml package miswrites a block of nothing but white space, and an indentation indicator under indent 4.
  const words = fc.array(data).filter((list) => !/"(?: |\\n)/.test(JSON.stringify(list)));
  fc.assert(
    fc.property(words, styles, (list, style) => {
      expect(read(stringify(list, style))).toEqual(list);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('reads JSON as JSON.parse does, and refuses what it refuses', () => {
  const succeeds = (parse) => {
    try {
      parse();
      return true;
    } catch {
      return false;
    }
  };
  fc.assert(
    fc.property(data, fc.nat(), fc.constantFrom('', ...',:"\\]}01.e-\n\t'), (value, where, slip) => {
      const json = JSON.stringify([value, -1.5e30, null]);
      expect(plain(readJson(json, 0, new Extent()).root)[0]).toEqual(value);
      const damaged = json.slice(0, where % json.length) + slip + json.slice((where % json.length) + 1);
      expect(succeeds(() => readJson(damaged, 0, new Extent()).root)).toBe(succeeds(() => JSON.parse(damaged)));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  ['a:\n|\n b\n', { a: 'b\n' }],
  ['a: >-\n b\n c\n\n  d\n', { a: 'b c\n\n d' }],
  ['a: |2+\n   b\n\n', { a: ' b\n\n' }],
  ['a: "b\nc"#d', { a: 'b c' }],
  ['a: b\n \t\nc:\td', { a: 'b', c: 'd' }],
  ['{a:b, c: [d: e], "f":g}', { 'a:b': '', c: [{ d: 'e' }], f: 'g' }],
  ['&k a: &v\n  - b\nc: [*k, *v]', { a: ['b'], c: ['a', ['b']] }],
  ['? a\n: b\u2028c: d', { a: 'b', c: 'd' }],
])('reads %j as Go does', (yaml, value) => expect(read(yaml)).toEqual(value));

test('only version 3 overlooks a tab between comments', () => {
  const yaml = '# a\n\t# b\nc: d';
  expect(read(yaml, 3)).toEqual({ c: 'd' });
  expect(() => read(yaml, 2)).toThrow('tab');
});

test.each([
  ['int', '0644 1_000 0x1F 0o17 -3 0xffffffffffffffff -0x8000000000000000'],
  ['float', '1.10 1e3 .5 1. 1e308 1e-999'],
  ['bool', 'yes N off TRUE'],
  ['null', '~ Null'],
  ['string', '1.2.3 1:30 0x yEs _1 e3 1e309 0x10000000000000000 +0x8000000000000000 -0x8000000000000001'],
])('knows a bare %s', (type, words) => {
  for (const word of words.split(' ')) expect(plainType(word, 'go-yaml-v2'), word).toBe(type);
});
