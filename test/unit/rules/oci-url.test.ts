import { expect, test } from 'vitest';
import { findings, helmRepository, ociRepository } from '../../support/rules.js';

const check = (object) => findings('oci-url', object, { fromFile: true });

test.each([
  ['deny spec.url: .*ref.tag', ociRepository({ url: 'oci://r.example.com:5000/a:1.0' })],
  ['deny .*ref.digest', ociRepository({ url: 'oci://r.example.com/a@sha256:12' })],
  ['deny .*lower-case', ociRepository({ url: 'oci://ghcr.io/Acme/a' })],
  ['deny .*must start with oci://', ociRepository({ url: 'https://r.example.com/a' })],
  ['deny .*two schemes', ociRepository({ url: 'oci://https://r.example.com/a' })],
  ['deny .*in the HelmRelease', helmRepository({ url: 'oci://r.example.com/a:1.0', type: 'oci' })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  ociRepository({ url: 'oci://Registry.example.com:5000/a_b/c-d.e' }),
  ociRepository({ url: 'oci://[::1]:5000/app' }),
  ociRepository({ url: 'oci://acme/app' }),
  ociRepository({ url: 'oci://r.example.com/${TEAM:=a}/app' }),
  ociRepository({ url: 'oci://REGISTRY/TEAM_NAME/app' }),
  helmRepository({ url: 'oci://r.example.com:5000', type: 'oci' }),
  helmRepository({ url: 'https://charts.example.com/Acme:1' }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
