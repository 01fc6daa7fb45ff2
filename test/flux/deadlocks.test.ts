import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, test } from 'vitest';
import { edit } from '../support/changes.js';
import { startFlux } from '../support/flux.js';
import { configMap, gitRepository, kustomization } from '../support/objects.js';
import { buildFindings } from '../support/repository.js';

// Several times what a dependency takes here.
const PATIENCE = 15_000;

let flux;
beforeAll(async () => {
  flux = await startFlux();
});
afterAll(() => flux?.stop());

const after = (name) => ({ dependsOn: [{ name }] });
const FROM_OTHER = { sourceRef: { kind: 'GitRepository', name: 'other' } };

// `apps` makes the source `other` and, where `isChild`, the Kustomization `base`.
test.concurrent.for([
  { name: "it makes its dependency's source", apps: after('base'), base: FROM_OTHER, isStuck: true },
  { name: 'it makes its dependency', apps: after('base'), isChild: true, isStuck: true },
  { name: 'its parent waits for it', apps: { wait: true }, base: after('apps'), isChild: true, isStuck: true },
  { name: "it waits for its source's maker", base: { ...FROM_OTHER, ...after('apps') }, isStuck: false },
  { name: 'its parent does not wait', base: after('apps'), isChild: true, isStuck: false },
])('depends-on-deadlock agrees with the controller where $name', async (row, { expect }) => {
  const namespace = await flux.plane.namespace();
  const [source, other] = ['fleet', 'other'].map((name) =>
    gitRepository(namespace, name, { url: flux.git.urlOf(namespace) }),
  );
  const root = kustomization(namespace, 'root', { path: './clusters/prod' });
  const [apps, base] = ['apps', 'base'].map((name) =>
    kustomization(namespace, name, { path: `./${name}`, ...row[name] }),
  );
  await flux.git.commit(namespace, { 'README.md': '' });
  const folder = (await flux.git.git(namespace, ['rev-parse', '--show-toplevel'])).trim();
  edit(folder, {
    'clusters/prod/all.yaml': [source, root, apps, ...(row.isChild ? [] : [base])],
    'apps/all.yaml': [other, ...(row.isChild ? [base] : [])],
    'base/map.yaml': configMap(namespace, 'base', {}),
  });
  await flux.git.commit(namespace, {});
  for (const object of [source, root]) await flux.objects.apply(object);
  await flux.ready(root);

  const isApplied = async () =>
    (await flux.plane.request('GET', `/api/v1/namespaces/${namespace}/configmaps/base`)).status === 200;
  if (row.isStuck) await sleep(PATIENCE);
  await expect.poll(isApplied, { timeout: 60_000, interval: 1000 }).toBe(!row.isStuck);
  expect(await buildFindings('depends-on-deadlock', folder)).toHaveLength(row.isStuck ? 1 : 0);
});
