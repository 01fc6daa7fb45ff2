import { expect, test } from 'vitest';
import { findings, GIT_CHART, helmChart, releaseOfChart } from '../../support/rules.js';

test.each([releaseOfChart, helmChart])('warns on a version for a chart from Git, kind %#', (make) => {
  expect(findings('chart-version-ignored', make({ ...GIT_CHART, version: '1.2.3' }))).toEqual([
    expect.stringMatching(/^warn .*spec.version:/),
  ]);
  expect(findings('chart-version-ignored', make({ version: '1.2.3' }))).toEqual([]);
});

test.each([undefined, '', '*', '0.0.0+fluxgate.4f2a'])("passes Flux's default and fluxgate's stamp: %j", (version) => {
  expect(findings('chart-version-ignored', helmChart({ ...GIT_CHART, version }))).toEqual([]);
});
