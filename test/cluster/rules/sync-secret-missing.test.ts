import { expect, test } from 'vitest';
import { custom } from '../../support/references.js';
import { apps, findingsIn, release, source } from '../../support/small-fleet.js';

const url = 'ssh://git@git.invalid/team/fleet';
const forms = {
  FluxInstance: (spec) => [custom('fluxcd.controlplane.io', 'FluxInstance', 'flux', spec)],
  "its chart's values": (instance) => [source('flux-instance'), release('flux-instance', { values: { instance } })],
};

test.each(Object.entries(forms))('in %s', async (_, form) => {
  const findingsFor = (spec) => findingsIn(apps(...form(spec)));
  expect(await findingsFor({ sync: { url } })).toEqual([
    expect.stringMatching(/^warn sync-secret-missing apps\/all.yaml/),
  ]);
  expect(await findingsFor({ sync: { url, pullSecret: 'key' } })).toEqual([]);
  expect(await findingsFor({ sync: { url: 'https://git.invalid/team/fleet' } })).toEqual([]);
  expect(
    await findingsFor({ sync: { url }, kustomize: { patches: [{ patch: 'spec: { secretRef: { name: key } }' }] } }),
  ).toEqual([]);
});
