import { expect, test } from 'vitest';
import * as annotations from '../../../src/flux/annotations.js';
import { findings, release } from '../../support/rules.js';

const check = (key) => findings('annotation-unknown', release({}, { annotations: { [key]: 'true' } }));

test.each([
  ['fluxgate.dev/pin-value', 'write fluxgate.dev/pin-values'],
  ['fluxgate.dev/pinValues', 'write fluxgate.dev/pin-values'],
  ['fluxgate.io/resolve-markers', 'write fluxgate.dev/resolve-markers'],
  ['fluxgtae.dev/pin-values', 'write fluxgate.dev/pin-values'],
  ['paths.fluxgate.dev/app', 'write path.fluxgate.dev/app'],
  ['policy.fluxgate.io/app', 'write policy.fluxgate.dev/app'],
  ['fluxgate.dev/path.app', 'write path.fluxgate.dev/app'],
  ['fluxgate.dev/skip', 'correct or remove it'],
])('warns on %s', (key, text) => {
  expect(check(key)).toEqual([expect.stringContaining(text)]);
});

test("passes all of fluxgate's own, and other people's", () => {
  const own = Object.values(annotations)
    .filter((key) => typeof key === 'string')
    .map((key) => key.replace(/\/$/, '/app'));
  const foreign = ['fluxgate.example.com/owner', 'gatekeeper.sh/ignore', 'example.com/fluxgate', 'fluxcd.io/ignore'];
  expect([...own, ...foreign].flatMap(check)).toEqual([]);
});
