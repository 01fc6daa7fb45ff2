import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const repository = (name, ...names) =>
  gitRepository({ include: names.map((other) => ({ repository: { name: other } })) }, { name });

test('reports the include that leads back', () => {
  const others = [repository('b', 'c'), repository('c', 'a'), repository('leaf')];
  expect(findings('include-cycle', repository('a', 'leaf', 'b'), { others })).toEqual([
    expect.stringMatching(/include\[1\].*\(a, b, c\)/),
  ]);
});

test('passes a diamond, and leaves an include of itself to its own rule', () => {
  const others = [repository('b', 'c'), repository('c')];
  expect(findings('include-cycle', repository('a', 'a', 'b', 'c'), { others })).toEqual([]);
});

test('reports a cycle once, in whatever order the objects come', () => {
  const all = [repository('c', 'a'), repository('a', 'b'), repository('b', 'c')];
  const counts = all.map(
    (one) => findings('include-cycle', one, { others: all.filter((other) => other !== one) }).length,
  );
  expect(counts).toEqual([0, 1, 0]);
});
