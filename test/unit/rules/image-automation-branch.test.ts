import { expect, test } from 'vitest';
import { findings, imageAutomation } from '../../support/rules.js';

const check = (object) => findings('image-automation-branch', object, { fromFile: true });

test.each([
  ['deny spec.git: ', imageAutomation({ git: undefined })],
  ['deny spec.git.push.branch', imageAutomation({ git: { checkout: { ref: { tag: 'v1' } } } })],
  [
    'warn spec.git.push.branch',
    imageAutomation({ git: { checkout: { ref: { tag: 'v1' } }, push: { refspec: 'a:b' } } }),
  ],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  imageAutomation(),
  imageAutomation({ git: { checkout: { ref: { branch: 'main' } } } }),
  imageAutomation({ git: { checkout: { ref: { tag: 'v1' } }, push: { branch: 'a' } } }),
  imageAutomation({ git: undefined, sourceRef: undefined }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
