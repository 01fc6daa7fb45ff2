import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const parent = gitRepository({ include: [{ repository: { name: 'values' } }] });
const values = (namespace) => gitRepository({}, { name: 'values', namespace });

test('in a cluster, absence is enough', () => {
  expect(findings('include-missing', parent)).toEqual([
    expect.stringContaining('is no GitRepository of this namespace'),
  ]);
  expect(findings('include-missing', parent, { others: [values('shop')] })).toEqual([]);
});

test('in files, it takes a look-alike', () => {
  const check = (others, apart) => findings('include-missing', parent, { others, apart, fromFile: true });
  expect(check([values('other')])).toEqual([expect.stringContaining('is in namespace "other"')]);
  expect(check([{ ...values('shop'), kind: 'OCIRepository' }])).toEqual([
    expect.stringContaining('of kind OCIRepository'),
  ]);
  expect([check([]), check([values(undefined)]), check([], [values('other')])].flat()).toEqual([]);
});
