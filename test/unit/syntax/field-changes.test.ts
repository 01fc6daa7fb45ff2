import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldChanges } from '../../../src/syntax/field-changes.js';

const namesOf = (before, after) => fieldChanges(before, after).map(({ name }) => name);
const named = (...names) => ({ list: names.map((name) => ({ name })) });

test.each([
  [{ a: { 'b.c': 1 } }, { a: { 'b.c': 2 } }, ['a["b.c"]']],
  [named('a', 'b'), named('new', 'a', 'b'), ['list[name=new]']],
  [named('a', 'b'), named('b', 'a'), ['list (order)']],
  [
    { list: [{ port: 80, a: 1 }] },
    { list: [{ port: 443 }, { port: 80, a: 2 }] },
    ['list[port=80].a', 'list[port=443]'],
  ],
  [named('a', 'a'), named('a', 'b'), ['list[1].name']],
  [{ args: ['a'] }, { args: ['b', 'a'] }, ['args']],
])('%j to %j', (before, after, names) => {
  expect(namesOf(before, after)).toEqual(names);
});

test('two values have a change exactly when they differ', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', 1, '1', null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('name', 'b'), tie('value'), { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(
      value,
      value,
      (before, after) => fieldChanges(before, after).length > 0 !== isDeepStrictEqual(before, after),
    ),
    { numRuns: 2000 },
  );
});
