import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { fluxCrds, startControlPlane } from '../support/control-plane.js';
import { startFluxgate } from '../support/fluxgate.js';
import { chartTemplate, gitRepository, helmRelease, including, kustomization, objectsIn } from '../support/objects.js';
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
  await server.passes(2);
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

test('a target that selects nothing becomes an Event once Flux has deployed it', async () => {
  const rule = 'patch-target-not-in-inventory';
  const apply = (name) => {
    const manifest = parse(readFileSync(`test/cases/findings/target-typo/${name}.yaml`, 'utf8'));
    return objects.apply({ ...manifest, metadata: { ...manifest.metadata, namespace: 'default' } });
  };
  const inventory = { entries: [{ id: 'default_post__ConfigMap', v: 'v1' }] };
  const deploy = (release) =>
    objects.setStatus(release, { observedGeneration: release.metadata.generation, inventory });

  await deploy(await apply('before'));
  const release = await apply('after');
  // The watch keeps the order of writes, so this one's Event shows that the leader has seen those above.
  const later = await objects.apply(helmRelease('default', 'later', { postRenderers: [{ kustomize: {} }] }));
  await eventually(async () => expect(await messages(later)).toHaveLength(1));
  expect(await count(rule)).toBe(0);
  expect(await messages(release)).toEqual([]);

  await deploy(release);
  await eventually(async () =>
    expect(await messages(release)).toEqual([expect.stringMatching(`patches.0..target: this selects none.*${rule}`)]),
  );
  expect(await count(rule)).toBe(1);
  await deploy(await apply('before'));
  await eventually(async () => expect(await count(rule)).toBe(0));
});

test('a cycle is one Event, and so is an include that a release does not follow', async () => {
  const first = await objects.apply(gitRepository('default', 'ring-a', including('ring-b')));
  await objects.apply(gitRepository('default', 'ring-b', including('ring-a')));
  const chart = chartTemplate({ reconcileStrategy: undefined, sourceRef: { kind: 'GitRepository', name: 'ring-a' } });
  const release = await objects.apply(helmRelease('default', 'unfollowed', { chart }));
  await eventually(async () => {
    expect(await messages(first)).toEqual([expect.stringContaining('include-cycle')]);
    expect(await messages(release)).toEqual([expect.stringContaining('include-not-followed')]);
  });
  expect(await count('include-cycle')).toBe(1);
});

test('a reloaded policy is applied to stored objects', async () => {
  writeFileSync(policyFile, 'stamps: { postRenderers: false }\nrules: { patch-pointer: "off" }');
  await eventually(async () => expect(await count('patch-pointer')).toBe(0));
});
