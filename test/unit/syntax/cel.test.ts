import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compileExpression } from '../../../src/syntax/cel/expression.js';
import { rememberingPasses } from '../../../src/syntax/cel/remember.js';
import { Converted } from '../../../src/syntax/cel/values.js';

// What each function gives is held against the API server in test/cluster/cel.test.ts.

function evaluate(text: string, self: unknown) {
  const { expression, problem } = compileExpression(text, ['self']);
  if (!expression) throw new Error(problem.message);
  return expression.evaluate({ self });
}

const numbers = (length: number) => Array.from({ length }, (_, index) => index);

describe('values', () => {
  it.each([
    ['type(self) == int && self + 1 == 4', 3],
    ['type(self) == double', 0.5],
    ['type(self) == double', 1e30],
    ["has(self.a) && 'a' in self && self.a == null", { a: null }],
    ["!has(self.constructor) && !('toString' in self)", {}],
    ["self.a.constructor == 'x' && self.a['$typeName'] == 'y'", { a: { constructor: 'x', $typeName: 'y' } }],
    ["self.map(key, key) == ['a', 'b']", { b: 1, a: 2 }],
    ['type(self) == double', new Converted('double', 3)],
    ["self > duration('1m')", new Converted('duration', '90m')],
    ['self[0].getFullYear() == 2020', [new Converted('timestamp', '2020-06-01T00:00:00Z')]],
    ["self.wait > duration('1m')", { wait: new Converted('duration', '5m') }],
    ['self.at.getFullYear() == 2020', { at: new Converted('timestamp', '2020-06-01T00:00:00Z') }],
    ["// one\n// two\nself == '//' // three", '//'],
  ])('%s', (text, self) => {
    expect(evaluate(text, self)).toEqual({ value: true });
  });

  it('gives an error the place where it arose', () => {
    expect(evaluate('true && self.a.b == 1', { a: {} }).error).toEqual({
      message: 'field not found: b',
      offset: 14,
      overCost: false,
    });
  });

  it('starts every map() with an empty result', () => {
    expect(evaluate('self.map(x, self.filter(y, y > x).size()) == [2, 1, 0]', [1, 2, 3])).toEqual({ value: true });
  });
});

describe('a problem', () => {
  // The ^ marks the place that is reported.
  it.each([
    ['self.a == 1 && (self.b == ^)', 'wrong', 'unexpected ")"'],
    ['self.all(x, x ^= 1)', 'wrong', 'write "=="'],
    ['self.a ^and self.b', 'wrong', 'write "&&"'],
    ["self.a == ^'x", 'wrong', "no closing '"],
    ['true && size(self.a^', 'wrong', '")" is missing'],
    ['self.a ==^', 'wrong', 'ends too early'],
    ['^slf.a', 'wrong', 'unknown name "slf"'],
    ['self.all(x, true) && ^x', 'wrong', 'unknown name "x"'],
    ["self.matches(^'(?=a)')", 'wrong', 'not RE2'],
    ["duration(self) > duration(^'1d')", 'wrong', 'the largest unit is h'],
    ["size(self)^ != '1'", 'wrong', 'cannot take (int, string)'],
    ['self^.startsWith(1)', 'wrong', 'cannot take (int)'],
    ["^has(self['a'])", 'wrong', "'b' in a"],
    ['^size(self)', 'wrong', 'must give a bool'],
    ["self.a != '.?' && self^.?b.orValue(true)", 'unsupported', 'write has(a.b) ?'],
    ["self^[?'a'].hasValue()", 'unsupported', "write 'key' in a"],
    ["^url(self).getHost() == 'a'", 'unsupported', 'write a.startsWith('],
    ['self^.all(key, value, true)', 'unsupported', 'read a[key]'],
    ['^variables.a', 'unsupported', 'in its place'],
    ["self^.startWith('a')", 'unsupported', 'write startsWith()'],
  ])('%s', (marked, kind, message) => {
    const { problem } = compileExpression(marked.replace('^', ''), ['self'], 'bool');
    expect(problem).toEqual({ kind, offset: marked.indexOf('^'), message: expect.stringContaining(message) });
  });
});

describe('the cost limit', () => {
  const doubled = (step: string) => `[self]${`.map(x, ${step})`.repeat(40)}`;

  it.each([
    ['nested loops', 'self.all(x, self.all(y, true))', numbers(2000)],
    ['loops whose error || would swallow', 'self.all(x, self.all(y, true)) || true', numbers(2000)],
    ['searches in a loop', 'self.all(x, x in self)', numbers(2000)],
    ['sets', 'sets.contains(self, self)', numbers(2000)],
    ['a text that doubles', `size(${doubled('x + x')}) > 0`, 'a'],
    ['a list that doubles', `size(${doubled('x + x')}) > 0`, [1]],
    ['a comparison of shared lists', `${doubled('[x, x]')} == ${doubled('[x, x]')}`, 1],
    ['replace', "self.replace('a', self) != ''", 'a'.repeat(100_000)],
    ['join', "self.split('').join(self) != ''", 'a'.repeat(100_000)],
    ['a large pattern on a long text', "self.matches('(a?){500}b')", 'a'.repeat(100_000)],
    ['a pattern from the data', "'a'.matches(self)", '((a{100}){100}){100}'],
  ])('stops %s', (_, text, self) => {
    expect(evaluate(text, self).error).toMatchObject({ overCost: true });
    expect(evaluate('self', true)).toEqual({ value: true });
  });

  it('leaves room for one pass over a long list', () => {
    expect(evaluate('self.map(x, x + 1).filter(x, x > 1).size()', numbers(20_000))).toEqual({ value: 19_999n });
  });

  it('matches a pattern that would backtrack for ever', () => {
    expect(evaluate("self.matches('^(a+)+$')", `${'a'.repeat(5000)}b`)).toEqual({ value: false });
  });
});

it.each([
  'has(self.a.b)',
  '!has(self.a.b)',
  "'b' in self.a",
  "!('b' in self.a)",
  'self == null || self.a != self.b',
  "self.a.all(key, key in self.b) || self['b'].a == null",
  '(has(self.a) ? self.a : self.b).b == 1',
])('remembering passes changes no outcome of %s', (text) => {
  const { expression } = compileExpression(text, ['self']);
  const remembering = rememberingPasses(expression);
  const leaf = fc.constantFrom(null, 1, 'b', ['a'], ['b']);
  const holding = (inner) => fc.oneof(leaf, fc.record({ a: inner, b: inner }, { requiredKeys: [] }));
  fc.assert(
    fc.property(holding(holding(leaf)), (self) => {
      expect(remembering.evaluate({ self })).toEqual(expression.evaluate({ self }));
    }),
    { numRuns: 500 },
  );
});

it('lists what an expression reads', () => {
  const text = "b == null || has(a.x.y) && dyn(a)['z'].all(b, b.w) && a.v[a.u]";
  const { expression } = compileExpression(text, ['a', 'b', 'c']);
  const inputs = expression?.inputs.map(({ path, presenceOnly }) => path.join('.') + (presenceOnly ? '?' : ''));
  expect(inputs).toEqual(['b?', 'a.x.y?', 'a.z', 'a.v', 'a.u']);
  expect(expression?.reads('b')).toBe(true);
  expect(expression?.reads('c')).toBe(false);
});
