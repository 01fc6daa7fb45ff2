import { expect, test } from 'vitest';
import { findings, release, valuesFrom } from '../../support/rules.js';

const check = (values, ...paths) =>
  findings('values-inline-wins', release({ values, ...valuesFrom(...paths.map((targetPath) => ({ targetPath }))) }));

test.each([
  [{ a: 'x' }, ['a'], 'spec.values.a is merged last'],
  [{ a: null }, ['a'], 'spec.values.a is merged last'],
  [{ a: { b: 1 } }, ['a'], 'spec.values.a is merged last'],
  [{ a: { b: 'x' } }, ['z', 'a.b'], 'valuesFrom[1].targetPath: spec.values.a.b is merged last'],
  [{ a: [] }, ['a[0]'], 'drops the added entry'],
  [{ a: 'x' }, ['a.b'], 'spec.values.a is not a map'],
  [{ a: { b: {} } }, ['a.b[0]'], 'spec.values.a.b is not a list'],
])('warns on %j with %j', (values, paths, text) => {
  expect(check(values, ...paths)).toEqual([expect.stringContaining(text)]);
});

test.each([
  [{ b: 'x' }, ['a']],
  [{ a: { b: 'x' } }, ['a.b', 'z']],
  [{ a: { c: 'x' } }, ['z', 'a.b']],
  [{ a: [{ b: 'x' }] }, ['z', 'a[0].b']],
  [{ a: { b: [] } }, ['a.b[0]']],
])('passes %j with %j, where the value outlasts the merge', (values, paths) => {
  expect(check(values, ...paths)).toEqual([]);
});
