import { expect, test } from 'vitest';
import {
  configMap,
  deployment,
  APPS_FILE,
  findingsIn,
  kustomization,
  object,
  release,
  source,
  withVariables,
} from '../../support/small-fleet.js';

const typo = withVariables({ REGION: 'north' }, configMap('basket', { region: '${REGOIN}' }));

test.each([
  [{ fluxVersion: '2.9' }, /^deny variable-undefined apps\/all.yaml: .*fails; did you mean \$\{REGION\}/],
  [{ fluxVersion: '2.8' }, /^warn variable-undefined .*leaves it empty/],
  [{}, /^warn variable-undefined .*Flux 2.9 fails/],
])('with %j', async (flags, finding) => {
  expect(await findingsIn(typo, flags)).toEqual([expect.stringMatching(finding)]);
});

test('the feature gate decides over the version', async () => {
  const controller = deployment('kustomize-controller', {
    args: ['--feature-gates=StrictPostBuildSubstitutions=false'],
  });
  expect(await findingsIn({ ...typo, 'clusters/prod/flux.yaml': controller }, { fluxVersion: '2.9' })).toEqual([
    expect.stringMatching(/^warn variable-undefined/),
  ]);
});

test('an undefined name gives one finding, and none for what refers to it', async () => {
  const files = withVariables({ A: 'a' }, source('basket', { name: '${APP}' }), release('basket'));
  expect(await findingsIn(files, { fluxVersion: '2.9' })).toEqual([expect.stringMatching(/^deny variable-undefined/)]);
});

test("does not quote a Secret's text", async () => {
  const secret = object('v1', 'Secret', 'basket', { stringData: { password: 'a${HUNTER}' } });
  expect(await findingsIn(withVariables({ A: 'a' }, secret))).toEqual([
    expect.stringMatching(/^warn variable-undefined (?!.*HUNTER)/),
  ]);
});

test('passes a default, and a variable that an ExternalSecret may bring', async () => {
  expect(await findingsIn(withVariables({ A: 'a' }, configMap('basket', { region: '${REGION:=north}' })))).toEqual([]);
  const external = object('external-secrets.io/v1', 'ExternalSecret', 'vault', {}, { namespace: 'flux-system' });
  const postBuild = { substituteFrom: [{ kind: 'Secret', name: 'vault' }] };
  expect(
    await findingsIn(
      { ...typo, [APPS_FILE]: [external, kustomization('apps', { postBuild })] },
      { fluxVersion: '2.9' },
    ),
  ).toEqual([]);
});
