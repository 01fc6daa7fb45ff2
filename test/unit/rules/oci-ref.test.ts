import { expect, test } from 'vitest';
import { findings, ociRepository } from '../../support/rules.js';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const check = (object) => findings('oci-ref', object, { fromFile: true });

test.each([
  ['deny spec.ref.digest', ociRepository({ ref: { digest: 'sha256:abc' } })],
  ['deny spec.ref.digest', ociRepository({ ref: { digest: 'a'.repeat(64) } })],
  ['warn .*ref.semver', ociRepository({ ref: { tag: '>=1.0.0' } })],
  ['warn .*ref.semver', ociRepository({ ref: { tag: '1.x' } })],
  ['warn .*as Helm does', ociRepository({ ref: { tag: '1.0.0+1' } })],
  ['warn .*ref.digest', ociRepository({ ref: { tag: DIGEST } })],
])('finds %s', (finding, object) => {
  expect(check(object)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  ociRepository(),
  ociRepository({ ref: { digest: DIGEST, tag: '*' } }),
  ociRepository({ ref: { tag: `1.0.0@${DIGEST}` } }),
  ociRepository({ ref: { digest: '${DIGEST}' } }),
  ociRepository({ ref: { digest: 'DIGEST' } }),
])('passes case %#', (object) => {
  expect(check(object)).toEqual([]);
});
