import { expect, test } from 'vitest';
import { findings, holder, release, valuesFrom, withData } from '../../support/rules.js';

const check = (data, entry) => findings('values-not-a-map', ...withData(data, entry));

test.each([
  ['hunter2', 'not a YAML map'],
  ['- a\n- b\n', 'not a YAML map'],
  ['a: 1\nb: c: hunter2\n', 'line 2'],
  ['a:\n\tb: 1\n', 'line 2'],
  ['a: "hunter2\n', 'not YAML'],
  ['a: 1\n---\nb: 2\n', 'drops the data from its line 3'],
])('warns on %j without quoting it', (data, text) => {
  expect(check(data)).toEqual([expect.stringContaining(text)]);
  expect(check(data)[0]).not.toContain('hunter2');
});

test.each(['', '# none\n', '---\na: 1\na: 2\n', '{"a": 1}', 'a: 1\r\n---\r\n', '${VALUES}', 'ENC[AES256_GCM,data:x]'])(
  'passes %j',
  (data) => {
    expect(check(data)).toEqual([]);
  },
);

test('passes a single value with a targetPath', () => {
  expect(check('north', { targetPath: 'region' })).toEqual([]);
});

test("decodes a Secret's data", () => {
  const inSecret = (text) =>
    findings('values-not-a-map', release(valuesFrom({ kind: 'Secret' })), {
      others: [holder({ kind: 'Secret', data: { 'values.yaml': btoa(text) } })],
    });
  expect([inSecret('a: 1').length, inSecret('a').length]).toEqual([0, 1]);
});
