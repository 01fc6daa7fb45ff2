import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { program } from '../../support/programs.js';
import { deployment, gitRepository, ociRepository, release } from '../../support/refusals.js';
import { checkApplied, findingsOf } from '../../support/server-findings.js';

// test/cluster/api-refusals.test.ts holds this rule against the API server.
const findings = findingsOf('field-not-in-schema');

const ownFlux = /\d+\.\d+/.exec(execFileSync(program('flux'), ['--version'], { encoding: 'utf8' }))[0];
const summary = async (...args) =>
  (await checkApplied(...args)).findings.map(({ severity, rule }) => `${severity} ${rule}`);

test("is denied by the schema of the cluster's Flux, and a warning by another's", async () => {
  // A kind that field-unknown does not know, or that rule would give the warning.
  const provider = { apiVersion: 'notification.toolkit.fluxcd.io/v1beta3', kind: 'Provider' };
  const object = { ...ociRepository({}), ...provider, spec: { type: 'slack', chanel: 'a' } };
  const message = 'spec.chanel: "chanel" is not a field of Provider; write "channel"';
  expect(await findings(object, { fluxVersion: ownFlux })).toEqual([`deny ${message}`]);
  for (const fluxVersion of ['2.20', undefined])
    expect(await findings(object, { fluxVersion })).toEqual([
      `warn ${message} (the schema is that of Flux ${ownFlux})`,
    ]);
});

test('one finding comes of it and field-unknown', async () => {
  expect(await summary(gitRepository({ branch: 'a' }), { fluxVersion: ownFlux })).toEqual(['deny field-not-in-schema']);
  expect(await summary(gitRepository({ branch: 'a' }))).toEqual(['warn field-unknown']);
});

test('a field of Flux 2.9 is not reported by an older schema', async () => {
  expect(await findings(release({ postRenderStrategy: 'nohooks' }), { fluxVersion: '2.9' })).toEqual([]);
});

test("an artifact's name that only Flux 2.9 takes is not denied by an older schema", async () => {
  const spec = {
    sources: [{ alias: 'repo', kind: 'GitRepository', name: 'flux-system' }],
    pathPattern: '@repo/apps/{app}',
    artifacts: [{ name: '{app}', copy: [{ from: '@repo/apps/{app}/**', to: '@artifact/' }] }],
  };
  const generator = { apiVersion: 'source.extensions.fluxcd.io/v1beta1', kind: 'ArtifactGenerator', spec };
  const isDenied = async (fluxVersion) => {
    const found = await summary({ ...generator, metadata: { namespace: 'flux-system' } }, { fluxVersion });
    return found.some((finding) => finding.startsWith('deny'));
  };
  expect([await isDenied('2.8'), await isDenied('2.9')]).toEqual([true, false]);
});

test('a mistyped required field is one denial', async () => {
  expect(await summary(gitRepository({ interval: undefined, intervall: '1m' }))).toEqual(['deny field-not-in-schema']);
});

test('a field that Flux drops is a warning', async () => {
  expect(await findings(deployment({ replica: 2 }))).toEqual([
    'warn spec.replica: "replica" is not a field of Deployment, so it is silently left out; write "replicas"',
  ]);
});
