import { describe, expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { chart, fromChart, releaseOf } from '../../support/charts.js';
import { buildRepository } from '../../support/repository.js';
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

describe("the feature gate in the values of Flux's release", () => {
  const GATE = 'gate: --feature-gates=StrictPostBuildSubstitutions=false\n';
  const instance = 'apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: { name: flux }\n';
  const templates = { 'instance.yaml': `${instance}spec: { args: {{ .Values.gate | quote }} }\n` };
  const from = (kind) => ({ valuesFrom: [{ kind, name: 'settings' }] });
  const installing = (spec, values, ...others) => ({
    ...chart({ templates, values }, 'charts/own'),
    'clusters/prod/flux.yaml': kustomization('setup'),
    'setup/all.yaml': [releaseOf({ ...fromChart({ chart: './charts/own' }), ...spec }, 'flux-instance'), ...others],
  });
  const severityIn = async (files, flags) =>
    (await findingsIn(files, { fluxVersion: '2.9', ...flags }))
      .find((one) => one.includes('variable-undefined'))
      ?.slice(0, 4);

  test.each([
    ['in a ConfigMap', installing(from('ConfigMap'), {}, configMap('settings', { 'values.yaml': GATE })), 'warn'],
    [
      'in a Secret',
      installing(from('Secret'), {}, object('v1', 'Secret', 'settings', { data: { 'values.yaml': btoa(GATE) } })),
      'warn',
    ],
    ["in the chart's defaults", installing({}, GATE), 'warn'],
    ['perhaps in a Secret outside Git', installing(from('Secret'), {}), 'warn'],
    [
      'in a ConfigMap that it does not read',
      installing({}, {}, configMap('settings', { 'values.yaml': GATE })),
      'deny',
    ],
  ])('%s', async (_, flux, severity) => {
    expect(await severityIn({ ...typo, ...flux })).toBe(severity);
    const before = { ...withVariables({ REGION: 'north' }, configMap('basket')), ...flux };
    expect(await severityIn(await changed(before, typo), { base: 'HEAD' })).toBe(severity);
  });

  test('leaves the variable empty in the build', async () => {
    const files = withVariables({ A: 'a' }, configMap('basket', { host: 'shop${SUFFIX}' }));
    const { objects } = await buildRepository({ ...files, ...installing({}, GATE) }, { fluxVersion: '2.9' });
    expect(objects.find(({ value }) => value.metadata.name === 'basket').value.data).toEqual({ host: 'shop' });
  });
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
