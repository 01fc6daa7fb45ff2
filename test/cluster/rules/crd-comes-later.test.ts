import { expect, test } from 'vitest';
import { changed } from '../../support/changes.js';
import { ORDERS } from '../../support/crd-orders.js';
import { buildFindings } from '../../support/repository.js';
import { UNCHECKED } from '../../support/small-fleet.js';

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
