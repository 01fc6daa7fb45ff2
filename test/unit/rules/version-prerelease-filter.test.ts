import { expect, test } from 'vitest';
import { findings, gitRepository, helmChart } from '../../support/rules.js';

const check = (version) => findings('version-prerelease-filter', helmChart({ version }));

test.each(['2.x.x-canary', '*-dev', '1.2.*-rc.1', '>=0.0.0-staging', '1.0.0 || ~2.4.0-canary'])(
  'warns on %s',
  (version) => {
    expect(check(version)).toEqual([expect.stringContaining('does not filter')]);
  },
);

test.each(['2.4.1-canary', '2.x', '2.x.x-0', '>=1.0.0-0', '>=1.0.0-alpha', '^2.0.0-rc.1', '>=1.0.0-canary.3'])(
  'passes %s',
  (version) => {
    expect(check(version)).toEqual([]);
  },
);

test("reads a Git ref's range", () => {
  expect(findings('version-prerelease-filter', gitRepository({ ref: { semver: '1.x-dev' } }))).toEqual([
    expect.stringContaining('spec.ref.semver'),
  ]);
});
