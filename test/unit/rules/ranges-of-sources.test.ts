import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkTexts } from '../../support/check.js';
import { findings, imageAutomation, imagePolicy, ociRepository } from '../../support/rules.js';

// The rules on ranges and Git refs, on the kinds that share those fields with charts and GitRepositories.

const checkingOut = (ref) => imageAutomation({ git: { checkout: { ref } } });
const ranged = (range, spec) => imagePolicy({ policy: { semver: { range } }, ...spec });

test.each([
  ['version-range', 'deny spec.ref.semver', ociRepository({ ref: { semver: 'latest' } })],
  ['version-range', 'deny spec.policy.semver.range', ranged('1.x && <1.5')],
  ['version-range', 'deny spec.git.checkout.ref.semver', checkingOut({ semver: 'main' })],
  ['version-prerelease-filter', 'warn spec.policy.semver.range', ranged('>=1.0.0-alpine')],
  ['git-ref', 'deny spec.git.checkout.ref.commit', checkingOut({ commit: 'abc123' })],
  ['git-ref-ignored', 'warn spec.git.checkout.ref.semver', checkingOut({ tag: 'v1', semver: '1.x' })],
])('%s: %s', (id, finding, object) => {
  expect(findings(id, object)).toEqual([expect.stringContaining(finding)]);
});

test.each([
  ['version-range', ociRepository({ ref: { semver: 'latest', digest: 'sha256:1' } })],
  ['version-prerelease-filter', ranged('>=1.0.0-alpine', { filterTags: { pattern: '-alpine$' } })],
  ['git-ref-ignored', checkingOut({ tag: 'v1', branch: 'main' })],
])('%s passes case %#', (id, object) => {
  expect(findings(id, object)).toEqual([]);
});

test('check reads a file that holds only an OCIRepository', async () => {
  const report = await checkTexts(readFileSync('test/cases/unchecked-kinds.yaml', 'utf8'));
  expect(report.summary.objects).toBe(1);
  expect(report.findings.map(({ line, rule }) => `${line} ${rule}`)).toEqual([
    '5 field-unknown',
    '6 oci-url',
    '7 version-range',
  ]);
});
