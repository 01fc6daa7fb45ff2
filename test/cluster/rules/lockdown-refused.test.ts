import { expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { withRelease } from '../../support/charts.js';
import {
  apps,
  APPS_FILE,
  configMap,
  controller,
  findingsIn,
  kustomization,
  object,
} from '../../support/small-fleet.js';

// test/flux/lockdown.test.ts runs the real controllers with these flags, and has the remote base.

const FLAG = '--no-cross-namespace-refs';
const FLUX_FILE = 'clusters/prod/flux.yaml';
const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
const tenant = (labels) => ({
  ...apps(configMap('a')),
  [APPS_FILE]: { ...kustomization('apps', { sourceRef }), metadata: { name: 'apps', namespace: 'default', labels } },
});
const instance = (multitenant) =>
  object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', { spec: { cluster: { multitenant } } });
const verdictsIn = async (files, flags) => (await findingsIn(files, flags)).map((one) => one.split(' ', 2).join(' '));

test.each([
  ['the flag', controller('kustomize-controller', FLAG), tenant(), ['deny']],
  ['the flag, switched off again', controller('kustomize-controller', FLAG, `${FLAG}=false`), tenant(), []],
  ["another controller's flag", controller('helm-controller', FLAG), tenant(), []],
  ['a source in its own namespace', controller('kustomize-controller', FLAG), apps(configMap('a')), []],
  ['a shard', controller('kustomize-controller', FLAG), tenant({ 'sharding.fluxcd.io/key': 'a' }), ['warn']],
  ['a release', controller('helm-controller', `${FLAG}=true`), withRelease(), ['deny']],
  ['a multitenant FluxInstance', instance(true), tenant(), ['warn']],
  ['another FluxInstance', instance(false), tenant(), []],
])('%s', async (_, flux, files, severities) => {
  const expected = severities.map((severity) => `${severity} lockdown-refused`);
  expect(await verdictsIn({ ...files, [FLUX_FILE]: flux })).toEqual(expected);
});

test('is found for a change of either side, wherever Flux is installed', async () => {
  const setup = {
    'clusters/prod/setup.yaml': kustomization('setup'),
    'setup/a.yaml': controller('kustomize-controller', '--a'),
  };
  const locked = { ...setup, 'setup/a.yaml': controller('kustomize-controller', FLAG) };
  for (const [before, edits] of [
    [locked, tenant()],
    [{ ...setup, ...tenant() }, locked],
  ]) {
    expect(await verdictsIn(await changed(before, edits), { base: 'HEAD' })).toEqual(['deny lockdown-refused']);
  }
});
