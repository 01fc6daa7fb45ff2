import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { chart, RELEASE_FILE, releaseOf, verdictOn } from '../../support/charts.js';

const verdict = (values) =>
  verdictOn({ ...chart(), [RELEASE_FILE]: `${stringify(releaseOf())}  values:\n    ${values}\n` });

test.each([
  ['image: { tag: 1.20 }', /image.tag is read as a number, which the chart gets with other digits; quote it/],
  ['image: { tag: 0417263 }', /image.tag starts with a zero/],
  ['image: { tag: 12e3 }', /other digits/],
  ['image: { tag: 20240101 }', /prints with an exponent/],
])('%s', async (values, message) => {
  expect(await verdict(values)).toEqual([
    expect.stringMatching(new RegExp(`^warn values-unquoted: .*${message.source}`)),
  ]);
});

test.each([
  'image: { tag: "1.20" }',
  'image: { tag: 1.2 }',
  'replicaCount: 2.0',
  'resources: { limits: { cpu: 0.50, memory: 2000000 } }',
])('%s is as meant', async (values) => {
  expect(await verdict(values)).toEqual([]);
});
