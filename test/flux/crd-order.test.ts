import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, test } from 'vitest';
import { ORDERS } from '../support/crd-orders.js';
import { startFlux } from '../support/flux.js';
import { textsOf } from '../support/repository.js';

// The controllers judge the table that test/cluster holds `crd-comes-later` to.

// Several times what a retry or a dependency takes here.
const PATIENCE = 15_000;

let flux;
beforeAll(async () => {
  flux = await startFlux();
});
afterAll(() => flux?.stop());

test.concurrent.for(ORDERS)('$name', async ({ id, files, isStuck }, { expect }) => {
  const { plane } = flux;
  await plane.api('POST', '/api/v1/namespaces', { metadata: { name: id } });
  const inOwnNamespace = (text) => text.replaceAll('namespace: flux-system', `namespace: ${id}`);
  const texts = Object.entries(textsOf(files)).map(([path, text]) => [path, inOwnNamespace(text)]);
  await flux.repository(id, 'flux-system', Object.fromEntries(texts));
  for (const part of files['clusters/prod/all.yaml'])
    await flux.objects.apply(
      JSON.parse(JSON.stringify(part).replaceAll('"namespace":"flux-system"', `"namespace":"${id}"`)),
    );

  const hasDefinition = async () =>
    (await plane.request('GET', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/queues.${id}.example.com`))
      .status === 200;
  const readiness = async () => {
    const paths = [
      'kustomize.toolkit.fluxcd.io/v1/namespaces/*/kustomizations',
      'helm.toolkit.fluxcd.io/v2/namespaces/*/helmreleases',
    ];
    const lists = await Promise.all(paths.map((path) => plane.api('GET', `/apis/${path.replace('*', id)}`)));
    return lists.flatMap(({ items }) => items).map((part) => flux.condition(part, 'Ready'));
  };
  const slowly = { timeout: 100_000, interval: 1000 };
  if (isStuck) {
    await expect.poll(async () => JSON.stringify(await readiness()), slowly).toContain('no matches for kind');
    await sleep(PATIENCE);
  } else {
    const isDone = async () => (await hasDefinition()) && (await readiness()).every((one) => one?.status === 'True');
    await expect.poll(isDone, slowly).toBe(true);
  }
  expect(await hasDefinition()).toBe(!isStuck);
});
