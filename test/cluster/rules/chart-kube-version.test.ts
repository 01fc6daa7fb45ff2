import { expect, test } from 'vitest';
import { verdictOn, withRelease } from '../../support/charts.js';

const verdict = (range, kubeVersion) => verdictOn(withRelease({}, { kubeVersion: range }), { kubeVersion });

test.each([
  ['>=1.35.0-0', '1.34', /needs Kubernetes ">=1.35.0-0", and this is 1.34; widen the range.* @ kubeVersion: /],
  ['>=1.34.2', '1.34.1', /this is 1.34.1/],
  ['>=1.25.0', 'v1.34.3-eks-1', /the chart must write "-0"/],
])('%s rules out %s', async (range, version, message) => {
  expect(await verdict(range, version)).toEqual([
    expect.stringMatching(new RegExp(`^deny chart-kube-version: .*${message.source}`)),
  ]);
});

test.each([
  ['>=1.34.2', '1.34'],
  ['>=1.25.0-0', 'v1.34.3-eks-1'],
  ['<1.30.0-0', undefined],
])('%s is rendered for %s', async (range, version) => {
  expect(await verdict(range, version)).toEqual([]);
});
