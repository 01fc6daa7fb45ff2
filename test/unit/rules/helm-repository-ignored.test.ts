import { expect, test } from 'vitest';
import { findings, helmRepository } from '../../support/rules.js';

const check = (object) => findings('helm-repository-ignored', object, { fromFile: true });

test.each([
  ['warn spec.insecure', helmRepository({ insecure: true })],
  ['warn spec.provider', helmRepository({ provider: 'aws' })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  helmRepository({ provider: 'generic', insecure: false }),
  helmRepository({ url: 'http://charts.example.com', insecure: true }),
  helmRepository({ url: 'oci://r.example.com', type: 'oci', insecure: true, provider: 'aws' }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
