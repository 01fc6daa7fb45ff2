import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { fluxCrds, startControlPlane } from '../support/control-plane.js';
import { startFluxgate } from '../support/fluxgate.js';
import { helmRelease, kustomization, objectsIn } from '../support/objects.js';
import { eventually } from '../support/processes.js';

let plane, server, objects, policyFile, lateCrds;
beforeAll(async () => {
  const crds = await fluxCrds();
  lateCrds = crds.filter(({ spec }) => spec.names.kind === 'Kustomization');
  plane = await startControlPlane({ crds: crds.filter((crd) => !lateCrds.includes(crd)) });
  objects = objectsIn(plane);
  policyFile = join(plane.dir, 'policy.yaml');
  writeFileSync(policyFile, 'stamps: { postRenderers: false }');
});
afterAll(async () => {
  await server?.stop();
  await plane?.stop();
});

const patches = [{ target: { kind: 'Deployment' }, patch: '- {op: remove, path: spec.replicas}' }];
const count = (rule) => server.metric(`fluxgate_object_findings{rule="${rule}",namespace="default"}`);
const messages = async (object) => (await objects.eventsOf(object, 'PolicyFinding')).map(({ message }) => message);

test('an object from before the install is reported once, through passes and a restart', async () => {
  const release = await objects.apply(helmRelease('default', 'old', { postRenderers: [{ kustomize: { patches } }] }));
  server = await startFluxgate(['--kubeconfig', plane.kubeconfig, '--resync', '1s', '--policy', policyFile]);
  await eventually(async () =>
    expect(await messages(release)).toEqual([expect.stringMatching(/^spec\.postRenderers.*\(patch-pointer\)$/)]),
  );
  const events = await objects.eventsOf(release, 'PolicyFinding');
  await server.restart();
  await eventually(async () => expect(await count('patch-pointer')).toBe(1));
  await sleep(2500);
  expect(await objects.eventsOf(release, 'PolicyFinding')).toEqual(events);
  expect(server.logs().filter(({ level }) => level > 30)).toEqual([]);
});

test('a kind installed later is watched, and a deleted object leaves the metric', async () => {
  await plane.installCrds(lateCrds);
  const object = await objects.apply(kustomization('default', 'late', { patches }));
  await eventually(async () => expect(await count('patch-pointer')).toBe(2));
  await objects.remove(object);
  await eventually(async () => expect(await count('patch-pointer')).toBe(1));
});

test('rules across objects run, and fall silent when the other object changes', async () => {
  const [one, two] = ['one', 'two'].map((name) => helmRelease('default', name, { releaseName: 'shared' }));
  for (const release of [one, two]) await objects.apply(release);
  await eventually(async () =>
    expect(await messages(one)).toEqual([expect.stringContaining('release-name-collision')]),
  );
  await objects.remove(two);
  await eventually(async () => expect(await count('release-name-collision')).toBe(0));
});

test('a reloaded policy is applied to stored objects', async () => {
  writeFileSync(policyFile, 'stamps: { postRenderers: false }\nrules: { patch-pointer: "off" }');
  await eventually(async () => expect(await count('patch-pointer')).toBe(0));
});
