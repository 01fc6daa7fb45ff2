import { expect, test } from 'vitest';
import { findings, GIT_CHART, helmChart, releaseOfChart } from '../../support/rules.js';

test.each([
  { chart: './charts/basket' },
  { chart: 'basket:1.2.3' },
  { chart: 'oci://example.com/basket' },
  { ...GIT_CHART, chart: '/charts/basket' },
])('denies %j', (spec) => {
  expect(findings('chart-reference', releaseOfChart(spec))).toEqual([
    expect.stringMatching(/^deny spec.chart.spec.chart:/),
  ]);
});

test.each([
  { chart: 'team/basket.v2' },
  GIT_CHART,
  { chart: '${CHART:=basket}' },
  { chart: './a', sourceRef: undefined },
])('admits %j in a file', (spec) => {
  expect(findings('chart-reference', helmChart(spec), { fromFile: true })).toEqual([]);
});
