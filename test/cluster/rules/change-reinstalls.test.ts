import { expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { chart, RELEASE_FILE, releaseOf, withRelease } from '../../support/charts.js';
import { APPS_FILE, configMap, kustomization } from '../../support/small-fleet.js';

test.each([
  [
    releaseOf({}, 'cart'),
    /replaces HelmRelease basket.* first merge suspend: true .* releaseName: basket, .* @ name: cart$/,
  ],
  [
    releaseOf({ releaseName: 'cart' }),
    /with another releaseName, Flux uninstalls the release basket.* @ releaseName: cart$/,
  ],
  [
    releaseOf({ targetNamespace: 'default' }),
    /becomes default-basket, so .* set releaseName: basket .* @ targetNamespace: default$/,
  ],
  [releaseOf({ targetNamespace: 'default', storageNamespace: 'flux-system' }), /with another storageNamespace/],
  [releaseOf({ storageNamespace: 'flux-system' }), /with another storageNamespace/],
])('%#', async (release, message) => {
  expect(await verdictOnChange(withRelease(), { [RELEASE_FILE]: release })).toEqual([expect.stringMatching(message)]);
});

test('to write the defaults out changes nothing', async () => {
  const release = releaseOf({ releaseName: 'basket', targetNamespace: 'default', storageNamespace: 'default' });
  expect(await verdictOnChange(withRelease(), { [RELEASE_FILE]: release })).toEqual([]);
});

test.each([
  [{}, [/^warn change-reinstalls: Kustomization one prunes HelmRelease basket, .* first merge prune: false on one/]],
  [{ prune: false }, []],
  [{ dependsOn: [{ name: 'two' }] }, []],
])('a move from a Kustomization with %j', async (spec, messages) => {
  const before = {
    ...chart(),
    [APPS_FILE]: [kustomization('one', spec), kustomization('two')],
    'one/a.yaml': configMap('a'),
    'two/b.yaml': configMap('b'),
    'one/release.yaml': releaseOf(),
  };
  const verdict = await verdictOnChange(before, { 'one/release.yaml': null, 'two/release.yaml': releaseOf() });
  expect(verdict).toEqual(messages.map((message) => expect.stringMatching(message)));
});
