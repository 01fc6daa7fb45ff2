import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { markedScalarsOf, replaceMarkedScalars } from '../../../src/syntax/marked-scalars.js';
import { WEB_HEADER } from '../../support/patch-review.js';

const MARKER = '# {"$imagepolicy": "shop:web:tag"}';
const withValue = (value) => `- op: add\n  path: /a\n  value: ${value}\n`;
const setTag = (patch, tag) => replaceMarkedScalars(patch, new Map([['shop:web:tag', tag]]));

describe('markedScalarsOf', () => {
  test('gives the value and its offsets in the text as written', () => {
    const patch =
      `\n${WEB_HEADER}spec:\n  a: 'it''s' ${MARKER}\n---\n${WEB_HEADER}b:\n- &x v1 ${MARKER}\n- *x`.replaceAll(
        '\n',
        '\r\n',
      );
    const found = markedScalarsOf(patch);
    expect(found).toMatchObject([
      { reference: 'shop:web:tag', line: 7, value: "it's" },
      { line: 14, value: 'v1' },
    ]);
    expect(found.map(({ start, end }) => patch.slice(start, end))).toEqual(["'it''s'", 'v1']);
  });

  test.each([`|\n    a: b ${MARKER}`, `|\n    a: b ${MARKER}\n    c: d`, `'a ${MARKER}\n    b'`])(
    'takes a marker inside %j for text',
    (value) => {
      expect(markedScalarsOf(withValue(value))).toEqual([]);
    },
  );

  test.each([
    [withValue(`${MARKER}\n    a: b`), 'no one-line value'],
    [withValue(`a\n  ${MARKER}`), 'no one-line value'],
    [withValue(`a\n    b ${MARKER}`), 'no one-line value'],
    [withValue(`[a] ${MARKER}`), 'no one-line value'],
    [withValue(`| ${MARKER}\n    a`), 'no one-line value'],
    [withValue(`[&a b, *a ${MARKER}\n]`), 'no one-line value'],
    [withValue(`!!int 1 ${MARKER}`), 'tag'],
    [withValue(`a # why ${MARKER}`), 'whole comment'],
    [`- op: remove\n  path: /a ${MARKER}`, 'steers'],
    [`${WEB_HEADER}$patch: merge ${MARKER}`, 'steers'],
    [`${withValue('a')}---\n${withValue(`a ${MARKER}`)}`, 'never reads'],
    [`[{"op": "add", "path": "/a", "value": "b" ${MARKER}\n}]`, 'cannot be read'],
  ])('has a problem with %j, and leaves it alone', (patch, problem) => {
    expect(markedScalarsOf(patch)).toMatchObject([{ problem: expect.stringContaining(problem) }]);
    expect(setTag(patch, 'v2')).toBe(patch);
  });
});

describe('replaceMarkedScalars', () => {
  test.each([
    ['v1', 'a.io:5000/b:1.2.3@sha256:ab', 'a.io:5000/b:1.2.3@sha256:ab'],
    ['v1', '1.2.3', '1.2.3'],
    ["'v1'", '1.10', "'1.10'"],
    ['"v1"', 'v2', '"v2"'],
    ['1.10', '1.10', '"1.10"'],
    ['"\\x61"', 'a', '"\\x61"'],
    ...['1.10', '1e3', 'yes', 'null', '0644', '2024-01-02', '1:30', ''].map((tag) => ['v1', tag, `"${tag}"`]),
  ])('turns %s, given %j, into %s', (before, tag, after) => {
    expect(setTag(withValue(`${before}   ${MARKER}`), tag)).toBe(withValue(`${after}   ${MARKER}`));
  });

  test('leaves the markers that have no value', () => {
    const other = withValue('b # {"$imagepolicy": "shop:db"}');
    expect(setTag(other + withValue(`a ${MARKER}`), 'c')).toBe(other + withValue(`c ${MARKER}`));
  });

  test('any value arrives as that string, changes nothing else, and is stable', () => {
    const places = [
      [(old) => withValue(`${old} ${MARKER}`), (value) => [{ op: 'add', path: '/a', value }]],
      [(old) => `- {op: add, value: ${old}, ${MARKER}\n   path: /a}`, (value) => [{ op: 'add', path: '/a', value }]],
      [(old) => `${WEB_HEADER}a:\n- ${old} ${MARKER}\n- b`, (value) => ({ ...parse(WEB_HEADER), a: [value, 'b'] })],
    ];
    const values = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: fc.constantFrom(...'01.exo_-:+ ,#"\'\\\n{}[]&*!|>', MARKER), maxLength: 5 }),
    );
    fc.assert(
      fc.property(
        fc.constantFrom(...places),
        fc.constantFrom('v1', "'v1'", '"v1"'),
        values,
        ([write, expected], old, value) => {
          const replaced = setTag(write(old), value);
          const [marked, ...others] = markedScalarsOf(replaced);
          expect([marked.value, others]).toEqual([value, []]);
          expect(replaced).toBe(write(replaced.slice(marked.start, marked.end)));
          for (const version of ['1.1', '1.2']) expect(parse(replaced, { version })).toEqual(expected(value));
          expect(setTag(replaced, value)).toBe(replaced);
        },
      ),
      { seed: 1, numRuns: 3000 },
    );
  });
});
