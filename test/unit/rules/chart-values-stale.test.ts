import { describe, expect, test } from 'vitest';
import { findings, GIT_CHART, helmChart, releaseOfChart } from '../../support/rules.js';

const files = { ...GIT_CHART, valuesFiles: ['charts/basket/values.yaml'] };

describe.each([releaseOfChart, helmChart])('kind %#', (make) => {
  test.each([
    {},
    { reconcileStrategy: 'ChartVersion' },
    { sourceRef: { kind: 'Bucket', name: 'b' } },
    { valuesFiles: [], valuesFile: 'a.yaml' },
  ])('warns with %j', (spec) => {
    expect(findings('chart-values-stale', make({ ...files, ...spec }))).toEqual([
      expect.stringMatching(/^warn .*spec.reconcileStrategy:/),
    ]);
  });

  test.each([
    { reconcileStrategy: 'Revision' },
    { valuesFiles: [] },
    { sourceRef: { kind: 'HelmRepository', name: 'c' } },
    { chart: undefined },
  ])('passes %j in a file', (spec) => {
    expect(findings('chart-values-stale', make({ ...files, ...spec }), { fromFile: true })).toEqual([]);
  });
});
