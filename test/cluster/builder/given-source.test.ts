import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changed, planIn } from '../../support/changes.js';
import { chart, DEFAULTS, releaseOf } from '../../support/charts.js';
import { APPS_FILE, configMap, kustomization, source } from '../../support/small-fleet.js';

const sourceRef = { kind: 'OCIRepository', name: 'packed' };
const packed = source('packed', { namespace: 'flux-system' });
const applying = { [APPS_FILE]: [packed, kustomization('apps', { sourceRef })] };
const manifest = (currency) => ({ 'build/apps/all.yaml': configMap('basket', { currency }) });

async function planOf(before, edits) {
  const root = await changed(before, edits);
  return planIn(root, { source: new Map([['OCIRepository/flux-system/packed', join(root, 'build')]]) });
}

test('an edit in a committed --source folder is part of the change', async () => {
  const { objects } = await planOf({ ...applying, ...manifest('CHF') }, manifest('EUR'));
  expect(objects).toMatchObject([{ kind: 'ConfigMap', name: 'basket' }]);
});

test('so is an edit of a chart there', async () => {
  const release = releaseOf({ chartRef: sourceRef }, 'basket', { namespace: 'flux-system' });
  const before = { [APPS_FILE]: [packed, kustomization('apps')], 'apps/all.yaml': release, ...chart({}, 'build') };
  const { findings } = await planOf(before, { 'build/values.yaml': { ...DEFAULTS, image: null } });
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'render-failed', severity: 'deny' }));
});

test('a folder that the base lacks is the same on both sides', async () => {
  expect((await planOf(applying, manifest('EUR'))).objects).toEqual([]);
});
