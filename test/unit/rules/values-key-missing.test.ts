import { expect, test } from 'vitest';
import { findings, holder, release, valuesFrom } from '../../support/rules.js';

const check = (entry, others, apart) =>
  findings('values-key-missing', release(valuesFrom(entry)), { others, apart, fromFile: true });
const [has, lacks] = ['values.yaml', 'values.yml'].map((key) => holder({ data: { [key]: '' } }));

test('warns on the default key and names a near one', () => {
  expect(check({}, [lacks])).toEqual([
    expect.stringMatching(/valuesFrom\[0\].valuesKey: .*no key "values.yaml"; write "values.yml"/),
  ]);
  expect(check({}, [holder({ binaryData: { 'values.yaml': 'eA==' } })])).toEqual([
    expect.stringContaining('binaryData'),
  ]);
});

test("reads a Secret's two maps", () => {
  const secret = holder({ kind: 'Secret', data: { a: 'ENC[x]' }, stringData: { b: 'x' } });
  expect(['a', 'b', 'c'].map((valuesKey) => check({ kind: 'Secret', valuesKey }, [secret]).length)).toEqual([0, 0, 1]);
});

test('prefers the object beside the release, and otherwise needs every environment to agree', () => {
  expect(check({}, [lacks], [has])).toHaveLength(1);
  expect(check({}, [], [lacks])).toHaveLength(1);
  expect(check({}, [], [lacks, has])).toEqual([]);
});

test('passes what is optional, unseen, filled in later or a variable', () => {
  expect(
    [
      check({ optional: true }, [lacks]),
      check({}, []),
      check({}, [holder({})]),
      check({ valuesKey: '${KEY}' }, [lacks]),
    ].flat(),
  ).toEqual([]);
});
