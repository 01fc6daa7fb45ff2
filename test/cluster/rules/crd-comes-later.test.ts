import { describe, expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { chart, fromChart } from '../../support/charts.js';
import { ORDERS } from '../../support/crd-orders.js';
import { buildFindings } from '../../support/repository.js';
import { configMap, UNCHECKED } from '../../support/small-fleet.js';

const lateIn = (files, flags) => buildFindings('crd-comes-later', files, flags);
const [reversed, byChart] = ORDERS;

test.each(ORDERS)('$name', async ({ files, isStuck }) => {
  expect(await lateIn(files)).toHaveLength(isStuck ? 1 : 0);
});

test('names both parts, at the object', async () => {
  expect(await lateIn(reversed.files)).toEqual([
    expect.stringMatching(
      /^warn apps\/queue.yaml.*with Kustomization order-0\/crds, which waits for Kustomization order-0\/apps/,
    ),
  ]);
});

test('is silent where something else may bring the CRD in time', async () => {
  expect(await lateIn({ ...reversed.files, 'clusters/prod/crd.yaml': reversed.files['crds/crd.yaml'] })).toEqual([]);
  expect(await lateIn({ ...reversed.files, ...UNCHECKED })).toEqual([]);
});

test.each([reversed, byChart, ORDERS[3]])('with a base, the new dependsOn of "$name" is found', async ({ files }) => {
  const entry = 'clusters/prod/all.yaml';
  const unordered = files[entry].map((part) => ({ ...part, spec: { ...part.spec, dependsOn: undefined } }));
  const root = await changed({ ...files, [entry]: unordered }, { [entry]: files[entry] });
  expect(await lateIn(root, { base: 'HEAD' })).toHaveLength(1);
});

describe('with a base, a circle is found', () => {
  const { files } = ORDERS[3];
  const ENTRY = 'clusters/prod/all.yaml';
  const [apps, crds] = files[ENTRY];
  const { namespace } = apps.metadata;
  const like = (model, name, spec) => ({ ...model, metadata: { name, namespace }, spec: { ...model.spec, ...spec } });
  const part = (name, spec) => like(apps, name, { path: `./${name}`, wait: false, ...spec });
  const filler = configMap('filler');
  const user = files['apps/release.yaml'];
  const idle = (name, dependsOn) => like(user, name, { ...fromChart({ chart: './idle' }), dependsOn });
  // The CRD waits for a release, that for one of a third Kustomization, and that for the user.
  const chain = {
    ...files,
    ...chart({ values: {}, templates: {} }, 'idle'),
    [ENTRY]: [
      part('apps'),
      part('first', { wait: true }),
      part('second'),
      part('crds', { dependsOn: [{ name: 'first' }] }),
    ],
    'first/release.yaml': idle('one', [{ name: 'two' }]),
    'second/release.yaml': idle('two', [{ name: 'user' }]),
  };
  const QUEUE = 'charts/user/templates/queue.yaml';
  const beside = {
    ...files,
    [ENTRY]: [apps, crds, part('other')],
    'apps/map.yaml': filler,
    'other/map.yaml': configMap('other'),
  };

  test.each([
    ['that a new wait closes', { ...files, [ENTRY]: [part('apps'), crds] }, files],
    [
      'that a moved release closes',
      { ...omit(beside, 'apps/release.yaml'), 'other/release.yaml': user },
      { 'apps/release.yaml': user, 'other/release.yaml': null },
    ],
    ['that runs through untouched parts', { ...chain, [QUEUE]: filler }, chain],
  ])('%s', async (_, before, edits) => {
    expect(await lateIn(await changed(before, edits), { base: 'HEAD' })).toHaveLength(1);
  });
});

function omit(files, path) {
  return Object.fromEntries(Object.entries(files).filter(([one]) => one !== path));
}
