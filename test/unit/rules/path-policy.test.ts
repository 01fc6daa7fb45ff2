import { expect, test } from 'vitest';
import { findings, release } from '../../support/rules.js';

const [PATH, POLICY] = ['path.fluxgate.dev/app', 'policy.fluxgate.dev/app'];
const check = (annotations, options) => findings('path-policy', release({}, { annotations }), options);

test.each(['shop:app', 'shop:app:tag', 'shop:app:name', 'shop:app:digest'])('admits %s', (policy) => {
  expect(check({ [PATH]: '$.spec.values.image', [POLICY]: policy })).toEqual([]);
});

test.each(['', 'app', 'shop/app', 'shop:app:version'])('denies %j', (policy) => {
  expect(check({ [PATH]: '$.spec.values.image', [POLICY]: policy })).toEqual([
    expect.stringMatching(/^deny .*\["policy/),
  ]);
});

test('denies half a pair', () => {
  expect(check({ [PATH]: '$.spec.values.image' })).toEqual([
    expect.stringMatching(/^deny .*add policy.fluxgate.dev\/app/),
  ]);
  expect(check({ [POLICY]: 'shop:app' })).toEqual([expect.stringMatching(/^deny .*add path.fluxgate.dev\/app/)]);
});

test("an overlay's fragment may hold one half, with a variable", () => {
  const fragment = release({ chart: undefined }, { annotations: { [POLICY]: 'shop:${ENV}:tag' } });
  expect(findings('path-policy', fragment, { fromFile: true })).toEqual([]);
});

test('warns on a whole image as the chart version', () => {
  expect(check({ [PATH]: '$.spec.chart.spec.version', [POLICY]: 'shop:app' })).toEqual([
    expect.stringMatching(/^warn .*"shop:app:tag"/),
  ]);
});
