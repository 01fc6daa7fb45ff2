import { expect, test } from 'vitest';
import { findingsOf } from '../../support/check.js';

const MARKED = 'tag: 1.0 # {"$imagepolicy": "shop:basket:tag"}';
const found = (text, name = 'kustomization.yaml') => findingsOf('marker-in-kustomization-patch', { [name]: text });

test.each([
  [`patches:\n  - patch: |\n      kind: A\n      ${MARKED}\n`, '4:16 patches[0].patch: '],
  [`patchesJson6902:\n  - patch: |\n      ${MARKED}\n`, '3:16 patchesJson6902[0].patch: '],
  [`patchesStrategicMerge:\n  - a.yaml\n  - |\n    ${MARKED}\n`, '4:14 patchesStrategicMerge[1]: '],
])('%j', async (text, start) => {
  expect(await found(text)).toEqual([expect.stringContaining(start)]);
});

test('a Component is known by its apiVersion, under any name', async () => {
  const text = `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:\n  - patch: |\n      ${MARKED}\n`;
  expect(await found(text, '<stdin>')).toEqual([expect.stringMatching(/commonAnnotations.*replacements/)]);
});

test('markers that are comments of the file are alive', async () => {
  expect(await found(`commonAnnotations:\n  ${MARKED}\npatches:\n  - patch: 'kind: A'\n`)).toEqual([]);
});
