import { expect, test } from 'vitest';
import { verdictOnChange } from '../../support/changes.js';
import { RELEASE_FILE, releaseOf, withRelease } from '../../support/charts.js';
import { APPS_FILE, apps, configMap, kustomization, object } from '../../support/small-fleet.js';

const claim = (annotations, storageClassName = 'a', storage = '2Gi') => {
  const spec = { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } };
  return object('v1', 'PersistentVolumeClaim', 'data', { spec }, { annotations });
};
const KEPT = configMap('kept');
const DELETES = expect.stringMatching(
  /^warn change-deletes-data: \w+ deletes PersistentVolumeClaim data, and with it its volume/,
);

test('pruning, also by removing the whole Kustomization', async () => {
  expect(await verdictOnChange(apps(KEPT, claim()), apps(KEPT))).toEqual([DELETES]);
  expect(await verdictOnChange(apps(KEPT, claim()), { [APPS_FILE]: configMap('other') })).toEqual([DELETES]);
});

test('not where the annotation was there before, or the Kustomization does not build', async () => {
  expect(
    await verdictOnChange(apps(KEPT, claim({ 'kustomize.toolkit.fluxcd.io/prune': 'disabled' })), apps(KEPT)),
  ).toEqual([]);
  expect(await verdictOnChange(apps(claim()), { 'apps/all.yaml': 'a: [' })).toEqual([
    expect.stringMatching(/^deny build-file-invalid/),
  ]);
});

test('it names the cause where the claim itself is untouched', async () => {
  const edit = (...args) => verdictOnChange(apps(claim()), { [APPS_FILE]: kustomization(...args) });
  expect(await edit('storage', { path: './apps' })).toEqual([
    expect.stringContaining('since it moves from Kustomization apps to storage;'),
  ]);
  expect(await edit('apps', { namePrefix: 'prod-' })).toEqual([
    expect.stringContaining('since its file now makes default/prod-data;'),
  ]);
});

test.each([['b'], ['a', '1Gi']])('a forced change to %s makes a claim anew', async (...changed) => {
  const forcing = { ...apps(claim(undefined, ...changed)), [APPS_FILE]: kustomization('apps', { force: true }) };
  expect(await verdictOnChange(apps(claim()), forcing)).toEqual([
    expect.stringMatching(/Flux deletes and makes anew PersistentVolumeClaim/),
  ]);
});

test.each([
  [undefined, [DELETES]],
  [{ 'helm.sh/resource-policy': 'keep' }, []],
])('an upgrade and an uninstall, with the annotations %j', async (annotations, verdict) => {
  const before = withRelease(
    {},
    {
      values: {},
      templates: { 'claim.yaml': `{{ if not .Values.off }}${JSON.stringify(claim(annotations))}{{ end }}` },
    },
  );
  expect(await verdictOnChange(before, { [RELEASE_FILE]: releaseOf({ values: { off: true } }) })).toEqual(verdict);
  expect(await verdictOnChange(before, { [RELEASE_FILE]: KEPT })).toEqual(verdict);
});
