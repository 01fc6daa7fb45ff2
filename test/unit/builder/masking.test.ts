import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decoyText, decoyValues } from '../../../src/builder/secrets/decoys.js';
import { withoutSecretData } from '../../../src/builder/secrets/secret-data.js';
import { WITHHELD } from '../../../src/builder/stop.js';
import { withoutSecrets } from '../../../src/check/built/exit.js';
import { maskMoved } from '../../../src/model/masking.js';

describe('what moves is masked', () => {
  test.each([
    ['a word in a text', 'db://app:hunter2@host', ['db://app:obualy9q@host'], 'db://app:***@host'],
    ['a word that shares its start', 'key dXNlcjpvbGQ= end', ['key dXNlcjpuZXc= end'], 'key *** end'],
    ['one line of several', 'a: 1\nb: old\nc: 3', ['a: 1\nb: new\nc: 3'], 'a: 1\nb: ***\nc: 3'],
    ['what only one twin moves', 'a b', ['a b', 'a c'], 'a ***'],
    ['a number', { port: 1, pin: 1234 }, [{ port: 1, pin: 28901 }], { port: 1, pin: '***' }],
    ['a key', { a: 1, old: 2 }, [{ a: 1, new: 2 }], { a: 1, '***': '***' }],
    ['the length of a list', ['a', 'x', 'y', 'z'], [['a', 'q']], ['a', '***']],
    ['all, without a twin', { a: 1 }, [], '***'],
  ])('%s', (_, value, twins, expected) => expect(maskMoved(value, twins)).toEqual(expected));

  test('so two secrets in the same surroundings give one text', () => {
    const secret = fc.string({ minLength: 1 }).filter((text) => /^\w.*\w$/.test(text));
    const shown = (text) => {
      const around = (inner) => `user=app password=${inner} host=db`;
      return maskMoved(around(text), [around(decoyText(text, 'similar')), around(decoyText(text, 'unlike'))]);
    };
    fc.assert(
      fc.property(secret, (text) => shown(text) === 'user=app password=*** host=db'),
      { seed: 1 },
    );
  });
});

test('a decoy differs from its text, keeps a number a number, and turns a switch only when it is unlike', () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (text) =>
      ['similar', 'unlike'].every((decoy) => decoyText(text, decoy) !== text),
    ),
    { seed: 1 },
  );
  expect(decoyValues({ port: 5432, on: true }, 'similar')).toEqual({ port: 12109, on: true });
  expect(decoyValues({ on: true }, 'unlike')).toEqual({ on: false });
});

test.each([
  ['a Secret', { kind: 'Secret', data: { a: 'canary' }, stringData: { b: 'canary' } }],
  ['one among values', { values: { extra: [{ kind: 'Secret', stringData: { a: 'canary' } }] } }],
  ['one in a text', { patch: 'kind: Secret\nstringData:\n  a: canary\n' }],
  ['a template of one', { raw: '{{ if .on }}\nkind: Secret\nstringData:\n  a: canary\n{{ end }}' }],
  ['a JSON patch for one', { target: { kind: 'Secret' }, patch: '- {op: add, path: /stringData/a, value: canary}' }],
])('the data of %s is masked where it is written', (_, value) => {
  const shown = JSON.stringify(withoutSecretData(value));
  expect(shown).toContain('***');
  expect(shown).not.toContain('canary');
});

describe('the exit', () => {
  const builds = [{ objects: [{ value: { kind: 'ConfigMap', metadata: { name: 'web' } } }], releases: [] }];
  const passed = (tables, twin) => withoutSecrets(tables, [{ tables: twin, builds }]);

  test('masks a column that it does not know', () => {
    expect(passed({ rows: [{ added: 'is old' }] }, { rows: [{ added: 'is new' }] })).toEqual({
      rows: [{ added: 'is ***' }],
    });
  });

  test('keeps of a row that no twin has only its rule, its place and the names that the twins have', () => {
    const finding = {
      rule: 'field-invalid',
      file: 'a.yaml',
      line: 3,
      kind: 'ConfigMap',
      name: 'web-canary',
      message: 'canary',
    };
    expect(passed({ findings: [finding] }, { findings: [] }).findings).toEqual([
      { ...finding, name: 'web-***', message: WITHHELD },
    ]);
  });
});
