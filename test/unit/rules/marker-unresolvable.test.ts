import { expect, test } from 'vitest';
import { findings, kustomization } from '../../support/rules.js';

const OPTED_IN = { annotations: { 'fluxgate.dev/resolve-markers': 'true' } };
const marker = (reference = 'shop:basket:tag') => `# {"$imagepolicy": "${reference}"}`;
const review = (value, metadata = OPTED_IN, options = {}) =>
  findings(
    'marker-unresolvable',
    kustomization(
      { patches: [{ target: { kind: 'A' }, patch: `- op: add\n  path: /a\n  value: ${value}\n` }] },
      metadata,
    ),
    options,
  );

test.each([
  ['a map', `${marker()}\n    a: b`, /line 3: the marker follows no one-line value/],
  ['a wrong reference', `1 ${marker('shop/basket')}`, /write "shop:basket"/],
  ['too much text', `${'a'.repeat(70_000)} ${marker()}`, /over 64 KiB/],
])('denies %s', (_, value, message) => {
  expect(review(value)).toEqual([expect.stringMatching(new RegExp(`^deny .*${message.source}`))]);
});

test('is silent on a sound marker, without the opt-in, and on a variable in a file', () => {
  expect(review(`1 ${marker()}`)).toEqual([]);
  expect(review(`1 ${marker('shop/basket')}`, {})).toEqual([]);
  expect(review(`1 ${marker('${NAMESPACE}:basket')}`, OPTED_IN, { fromFile: true })).toEqual([]);
});
