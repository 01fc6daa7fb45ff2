import { expect, test } from 'vitest';
import { configMap } from '../../support/objects.js';
import { applying, buildFindings } from '../../support/repository.js';

const settings = configMap('flux-system', 'settings', { a: 'b' });

const findings = (path, files) =>
  buildFindings(undefined, {
    'clusters/prod/apps.yaml': applying('apps', path),
    'apps/shop/a.yaml': settings,
    ...files,
  });

test.each([
  ['./apps/shp', {}, /^deny clusters\/prod\/apps.yaml:8: apps\/shp does not exist; write "shop" for "shp"/],
  ['./aps/shop', {}, /write "apps" for "aps"/],
  ['./apps/shop/a.yaml', {}, /is a file; name its folder/],
  ['./apps/shop', { '.sourceignore': '/apps' }, /ignore rules leave it out/],
])('%s', async (path, files, message) => {
  expect(await findings(path, files)).toEqual([expect.stringMatching(message)]);
});

test.each(['apps/shop', '/apps/shop/', '../../apps/./shop'])('%s is found, as Flux stops at the root', async (path) => {
  expect(await findings(path)).toEqual([]);
});

test('Flux does not fail on a suspended Kustomization, so that is a warning', async () => {
  const files = { 'clusters/prod/apps.yaml': applying('apps', './absent', { suspend: true }) };
  expect(await buildFindings(undefined, files)).toEqual([expect.stringMatching(/^warn /)]);
});
