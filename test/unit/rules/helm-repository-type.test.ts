import { expect, test } from 'vitest';
import { findings, helmRepository } from '../../support/rules.js';

const check = (object) => findings('helm-repository-type', object, { fromFile: true });

test.each([
  ['deny spec.type: .*write "type: oci"', helmRepository({ url: 'oci://r.example.com/c' })],
  ['deny .*no index', helmRepository({ url: 'oci://r.example.com/c', type: 'default' })],
  ['deny .*starts with oci://', helmRepository({ type: 'oci' })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  helmRepository(),
  helmRepository({ url: 'oci://r.example.com', type: 'oci' }),
  helmRepository({ url: '${URL}', type: 'oci' }),
  helmRepository({ url: 'oci://r.example.com', type: '${TYPE}' }),
  helmRepository({ url: undefined, type: 'oci' }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
