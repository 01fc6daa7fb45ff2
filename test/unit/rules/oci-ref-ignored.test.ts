import { expect, test } from 'vitest';
import { findings, ociRepository } from '../../support/rules.js';

const check = (object) => findings('oci-ref-ignored', object, { fromFile: true });

test.each([
  ['warn spec.ref.tag: ref.semver wins', ociRepository({ ref: { semver: '1.x', tag: 'a' } })],
  ['warn spec.ref.semver: ref.digest wins', ociRepository({ ref: { semver: '1.x', digest: 'a' } })],
  ['warn spec.ref.semverFilter', ociRepository({ ref: { semverFilter: 'rc', tag: 'a' } })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  ociRepository({ ref: { digest: 'a', tag: 'a' } }),
  ociRepository({ ref: { semver: '1.x', semverFilter: 'rc' } }),
  ociRepository({ ref: { semver: '${RANGE}', tag: 'a' } }),
  ociRepository({ url: undefined, ref: { semverFilter: 'rc' } }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
