import { expect, test } from 'vitest';
import { findingsOf } from '../../support/check.js';

const found = (group, kind) => findingsOf('kind-unknown', `apiVersion: ${group}/v1\nkind: ${kind}\n`);

test.each([
  ['helm.toolkit.fluxcd.io', 'helmrelease', '2:1 kind: Flux has no such kind; write "HelmRelease"'],
  ['kustomize.toolkit.fluxcd.io', 'Kustomisation', '2:1 kind: Flux has no such kind; write "Kustomization"'],
  [
    'helm.toolkit.fluxcd.io',
    'HelmChart',
    '1:1 apiVersion: this API group has no HelmChart; write source.toolkit.fluxcd.io',
  ],
])('%s %s', async (group, kind, expected) => {
  expect(await found(group, kind)).toEqual([expected]);
});

test.each([
  ['source.toolkit.fluxcd.io', 'OCIRepository'],
  ['source.toolkit.fluxcd.io', 'HelmRepository'],
  ['helm.toolkit.fluxcd.io', 'HelmReleaseList'],
  ['helm.fluxcd.io', 'HelmRelease'],
  ['helm.cattle.io', 'HelmChart'],
])('%s %s is left alone', async (group, kind) => {
  expect(await found(group, kind)).toEqual([]);
});
