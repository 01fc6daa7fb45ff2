import { expect, test } from 'vitest';
import { findings, gitRepository } from '../../support/rules.js';

const including = (...names) => gitRepository({ include: names.map((name) => ({ repository: { name } })) });

test('denies only its own name', () => {
  expect(findings('include-self', including('values', 'basket'))).toEqual([
    expect.stringMatching(/^deny spec.include\[1\].repository.name:/),
  ]);
});

test('a moved fault is old', () => {
  expect(findings('include-self', including('values', 'basket'), { oldObject: including('basket') })).toEqual([
    expect.stringMatching(/^warn/),
  ]);
});
