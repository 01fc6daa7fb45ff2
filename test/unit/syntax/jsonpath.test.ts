import { createRequire } from 'node:module';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { JsonPathLimitError, MAX_VISITS, matchJsonPath, parseJsonPath } from '../../../src/syntax/jsonpath.js';

const match = (text, root) => matchJsonPath(parseJsonPath(text), root);
const quote = (key) => `'${key.replace(/['\\]/g, '\\$&')}'`;

describe('grammar', () => {
  test('reads every kind of step', () => {
    expect(parseJsonPath(`$.my-app['a.b/c']["it's"][10][*][?(@.name=='x')][?( @['a b'] == "y" )]`).steps).toEqual([
      { type: 'name', name: 'my-app' },
      { type: 'name', name: 'a.b/c' },
      { type: 'name', name: "it's" },
      { type: 'index', index: 10 },
      { type: 'wildcard' },
      { type: 'filter', key: 'name', equals: 'x' },
      { type: 'filter', key: 'a b', equals: 'y' },
    ]);
  });

  test.each([
    ['', 1, 'empty'],
    ['spec.values', 1, 'put "$." in front'],
    ['.spec.values', 1, 'put "$" in front'],
    ['{.spec.values}', 1, 'braces'],
    [' $.a', 1, 'white space'],
    ['$.a\n', 4, 'white space'],
    ['$spec', 2, 'add "."'],
    ['$.a[0]b', 7, 'add "."'],
    ['$.image.tag.', 12, 'ends in a dot'],
    ['$..tag', 3, 'recursive descent'],
    ['$.a.[0]', 4, 'remove the dot'],
    ['$.a.*', 5, 'write [*]'],
    ['$.a/b', 4, 'quote the name'],
    ['$.a^', 4, 'quote the name'],
    ['$.a]', 4, 'has no "["'],
    ['$.a.b[0', 8, 'add "]"'],
    ['$.a[]', 5, 'need an index'],
    ['$.a[-1]', 5, 'negative'],
    ['$.a[01]', 5, 'leading zero'],
    ['$.a[99999999999999999999]', 5, 'too large'],
    ['$.a[0,1]', 6, 'unions'],
    ['$.a[0:2]', 6, 'slices'],
    ['$.a[b]', 5, 'needs quotes'],
    ["$.a['']", 5, 'empty'],
    ["$.a['b]", 5, 'not closed'],
    ["$.a['b\\.c']", 7, 'backslash'],
    ['$.a[name=x]', 5, 'a filter is written'],
    ['$.a[(@.length-1)]', 5, 'script'],
    ["$.a[?@.name=='x']", 6, 'parentheses'],
    ["$.a[?(name=='x')]", 7, 'starts with "@."'],
    ["$.a[?(@.name='x')]", 13, 'with "=="'],
    ["$.a[?(@.name==='x')]", 13, 'with "=="'],
    ['$.a[?(@.name==x)]', 15, 'quoted string'],
    ["$.a[?(@.name=='x' || true)]", 19, 'one comparison'],
    ['$.a[?(@.toString())]', 17, 'with "=="'],
    [`$${'.a'.repeat(600)}`, 1025, 'at most'],
  ])('refuses %j', (text, position, hint) => {
    expect(parseJsonPath(text)).toEqual({ position, error: expect.stringContaining(hint) });
  });
});

describe('matching', () => {
  const pod = { containers: [{ name: 'a', image: 'x' }, { name: 'b' }, null, 'text'] };

  test('gives fields with list positions as numbers', () => {
    expect(match('$.containers[0].image', pod)).toEqual([{ field: ['containers', 0, 'image'], value: 'x' }]);
    expect(match("$.containers[?(@.name=='b')].name", pod)).toEqual([{ field: ['containers', 1, 'name'], value: 'b' }]);
    expect(match('$[*]', { a: null, b: 0 }).map(({ value }) => value)).toEqual([null, 0]);
  });

  test('a missing last name matches in maps only', () => {
    expect(match('$.containers[*].image', pod)).toEqual([
      { field: ['containers', 0, 'image'], value: 'x' },
      { field: ['containers', 1, 'image'], value: undefined },
    ]);
    expect(match('$.constructor', {})).toEqual([{ field: ['constructor'], value: undefined }]);
  });

  test.each(['$.no.image', '$.containers[4]', '$.containers.length', '$.containers.0', '$.containers[3][0]', '$[0]'])(
    '%s matches nothing',
    (text) => expect(match(text, { ...pod, 0: 'zero' })).toEqual([]),
  );

  test('any key can be named', () => {
    const odd = ['e;f', 'a,b', '*', '$', '^', '~', '@x', '__proto__', '0', '-', '1:2', '#1', '`a', '?(1)', '(1)', '..'];
    const keys = fc.oneof(fc.constantFrom(...odd), fc.string({ minLength: 1 }));
    const property = fc.property(keys, fc.string(), (key, wanted) => {
      const entry = Object.fromEntries([...odd.map((other) => [other, 1]), [key, wanted]]);
      const root = Object.fromEntries([...odd.map((other) => [other, 1]), [key, [{}, entry]]]);
      const text = `$[${quote(key)}][?(@[${quote(key)}]==${quote(wanted)})][${quote(key)}]`;
      expect(match(text, root)).toEqual([{ field: [key, 1, key], value: wanted }]);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test('stops on a list too long to walk', () => {
    expect(() => match('$[*]', new Array(MAX_VISITS).fill(0))).toThrow(JsonPathLimitError);
  });

  test("keeps the library's cache bounded", () => {
    for (let n = 0; n < 10_000; n++) match(`$.key${n}`, {});
    const { JSONPath } = createRequire(import.meta.url)('jsonpath-plus');
    expect(Object.keys(JSONPath.cache).length).toBeLessThanOrEqual(2000);
  });
});
