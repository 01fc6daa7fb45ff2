import { expect, test } from 'vitest';
import { findings, imagePolicy } from '../../support/rules.js';

const check = (object) => findings('image-policy-choice', object, { fromFile: true });

test.each([
  ['deny spec.policy: nothing orders', imagePolicy({ policy: {} })],
  [
    'warn spec.policy.numerical: policy.alphabetical wins',
    imagePolicy({ policy: { numerical: {}, alphabetical: {} } }),
  ],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([imagePolicy(), imagePolicy({ policy: { numerical: {} } }), imagePolicy({ policy: undefined })])(
  'passes case %#',
  (object) => {
    expect(check(object)).toEqual([]);
  },
);
