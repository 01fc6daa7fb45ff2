import { expect, test } from 'vitest';
import { findings, flux1Release, helmChart, kustomization, release } from '../../support/rules.js';

const check = (make, annotations, options) => findings('annotation-no-effect', make({}, { annotations }), options);
const PIN = 'fluxgate.dev/pin-values';

test.each([
  [kustomization, { [PIN]: 'true' }, 'on a Kustomization'],
  [flux1Release, { 'path.fluxgate.dev/app': '$.spec.values.a' }, 'on a Flux 1 HelmRelease'],
  [helmChart, { 'fluxgate.dev/resolve-markers': 'true' }, 'HelmRelease or Kustomization'],
  [release, { 'fluxgate.dev/rebuild': '1' }, 'HelmChart'],
  [release, { [PIN]: 'True' }, 'the string "true"'],
  [release, { [PIN]: true }, 'the string "true"'],
  [release, { 'fluxgate.dev/image-fallback': 'true' }, 'the string "git"'],
  [release, { 'fluxgate.dev/refresh-values': '2' }, 'not pinned'],
])('warns in case %#', (make, annotations, text) => {
  expect(check(make, annotations)).toEqual([expect.stringContaining(text)]);
});

test('warns on a label', () => {
  expect(findings('annotation-no-effect', release({}, { labels: { [PIN]: 'true' } }))).toEqual([
    expect.stringContaining('as a label'),
  ]);
});

test('passes opting in, opting out and variables', () => {
  expect(check(release, { [PIN]: 'true', 'fluxgate.dev/refresh-values': '2' })).toEqual([]);
  expect(
    check(kustomization, { 'fluxgate.dev/resolve-markers': 'false', 'fluxgate.dev/image-fallback': 'git' }),
  ).toEqual([]);
  expect(check(release, { [PIN]: '${PIN}' }, { fromFile: true })).toEqual([]);
});
