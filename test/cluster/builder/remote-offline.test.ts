import { expect, test } from 'vitest';
import { changed, planIn } from '../../support/changes.js';
import { withRelease } from '../../support/charts.js';
import { ingress, mounting } from '../../support/references.js';
import { buildRepository, checkRepository } from '../../support/repository.js';
import { apps, configMap, findingsIn } from '../../support/small-fleet.js';

const FILE = 'https://files.invalid/argo-cd/install.yaml';
const BASE = 'https://git.invalid/shop/bases.git//web';

const listing = (config, ...objects) => ({ ...apps(...objects), 'apps/kustomization.yaml': JSON.stringify(config) });
const beside = (url, ...objects) => listing({ resources: [url, 'all.yaml'] }, ...objects);

test('the rest of a Kustomization with a remote file is built and judged', async () => {
  const { findings, unchecked } = await checkRepository(beside(FILE, configMap('a', { port: 80 })));
  expect(findings).toMatchObject([{ severity: 'deny', file: 'apps/all.yaml' }]);
  expect(unchecked).toContainEqual(expect.objectContaining({ name: 'apps', reason: expect.stringContaining(FILE) }));
});

test('a denial beside a remote base is doubted', async () => {
  expect(await findingsIn(beside(BASE, configMap('a', { port: 80 })))).toEqual([
    expect.stringMatching(/^warn .*run without --offline/),
  ]);
});

test('a remote file may make what its URL hints at, and a base anything', async () => {
  const routeTo = (name) => ingress({ name, port: { number: 80 } });
  expect(await findingsIn(beside(FILE, routeTo('argocd-server')))).toEqual([]);
  expect(await findingsIn(beside(BASE, routeTo('mail')))).toEqual([]);
  expect(await findingsIn(beside(FILE, routeTo('mail')))).toEqual([expect.stringMatching(/^warn reference-missing/)]);
});

test.each([
  ['a patch for the remote', { patches: [{ patch: JSON.stringify(configMap('far')) }] }],
  ['a target in the remote', { patches: [{ patch: JSON.stringify(configMap('far')), target: { name: 'far' } }] }],
  ['a remote component', { components: [BASE] }],
])('%s gets no finding', async (_, rest) => {
  const files = listing({ resources: [FILE, 'all.yaml'], ...rest }, configMap('a'));
  const { findings, unchecked } = await checkRepository(files);
  expect(findings).toEqual([]);
  expect(unchecked.map(({ name }) => name)).toContain('apps');
});

test('a file that does not parse is denied all the same', async () => {
  expect(await findingsIn({ ...beside(FILE), 'apps/all.yaml': 'a: [' })).toEqual([
    expect.stringMatching(/^deny build-file-invalid apps\/all.yaml/),
  ]);
});

test("a generator's remote file is an unknown value under its key", async () => {
  const configMapGenerator = [{ name: 'boards', files: [`a.json=${FILE}`, FILE] }];
  const files = listing(
    { namespace: 'default', resources: ['all.yaml'], configMapGenerator },
    mounting({ configMap: { name: 'boards' } }),
  );
  const { objects, complete, unchecked } = await buildRepository(files);
  const { data } = objects.find(({ value }) => value.kind === 'ConfigMap').value;
  expect(data).toEqual({ 'a.json': 'fluxgate-unknown', 'install.yaml': 'fluxgate-unknown' });
  expect(complete).toBe(true);
  expect(unchecked.map(({ name }) => name)).toContain('apps');
});

test('values from a remote file are unknown, and no fault', async () => {
  const configMapGenerator = [
    { name: 'far', files: [`values.yaml=${FILE}`], options: { disableNameSuffixHash: true } },
  ];
  const files = {
    ...withRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'far' }] }),
    'clusters/prod/far/kustomization.yaml': { namespace: 'default', configMapGenerator },
  };
  const { findings, unchecked } = await checkRepository(files);
  expect(findings).toEqual([]);
  expect(unchecked.map(({ kind }) => kind)).toContain('HelmRelease');
});

test('diff shows an edit beside a remote file, and takes no absent object for deleted', async () => {
  const before = beside(FILE, configMap('a'), configMap('b'));
  const { objects } = await planIn(await changed(before, { 'apps/all.yaml': configMap('a', { currency: 'EUR' }) }));
  expect(objects.map(({ name }) => name)).toEqual(['a']);
});
