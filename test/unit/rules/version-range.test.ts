import { expect, test } from 'vitest';
import { findings, GIT_CHART, gitRepository, helmChart, releaseOfChart } from '../../support/rules.js';

const check = (version, options) => findings('version-range', releaseOfChart({ version }), options);

test.each([
  '',
  '*',
  '1.2.3',
  'v1.2',
  '1.X',
  '2024.01.05',
  '1.2.3-rc.1+b.2',
  '>= 1.0, < 2',
  '=>1 !=1.5 || ~>3.1',
  '1.2 - 1.4',
  ' ^1.x-0 ',
  '1 - 2!=1.5',
  '1 - 2v3',
])('admits %j', (version) => {
  expect(check(version)).toEqual([]);
});

test.each([
  'latest',
  '==1.2.3',
  '>=1 && <2',
  '1.2.3.4',
  '1.x|2.x',
  '1.2.3 ||',
  '1.2.3_b',
  '1.2.3@sha256:ab',
  '1.0.0-01',
  '>=',
  'V1.2.3',
  '>=1.0 - 2.0',
  '1 - 2 - 3',
])('denies %j', (version) => {
  expect(check(version)).toEqual([expect.stringMatching(/^deny spec.chart.spec.version:/)]);
});

test('only warns on what older controllers take', () => {
  expect(check('>=1.0<2.0')).toEqual([expect.stringMatching(/^warn/)]);
});

test('judges only a range that Flux reads', () => {
  expect(findings('version-range', helmChart({ ...GIT_CHART, version: 'main' }))).toEqual([]);
  expect(findings('version-range', gitRepository({ ref: { semver: 'release-*' } }))).toEqual([
    expect.stringMatching(/^deny spec.ref.semver:/),
  ]);
  expect(findings('version-range', gitRepository({ ref: { semver: 'release-*', tag: 'v1' } }))).toEqual([]);
});

test.each(['${VERSION}', 'CHART_VERSION'])('passes the placeholder %s in files only', (version) => {
  expect([check(version, { fromFile: true }).length, check(version).length]).toEqual([0, 1]);
});
