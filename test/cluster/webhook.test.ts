import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { postRenderersDigest } from '../../src/flux/post-renderers.js';
import { startControlPlane } from '../support/control-plane.js';
import { annotation, helmRelease, kustomization, noteRenderers, objectsIn, pathOf } from '../support/objects.js';
import { installFluxgate } from '../support/webhooks.js';

const DIGEST = 'fluxgate.dev/post-renderers-digest';
const FORCE = 'reconcile.fluxcd.io/forceAt';
const REQUESTED = 'reconcile.fluxcd.io/requestedAt';
const BROKEN = { target: { kind: 'Deployment' }, patch: '- op: delete\n  path: /spec/replicas\n' };

let plane, server, objects;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  server = await installFluxgate(plane);
});
afterAll(async () => {
  await server?.stop();
  await plane?.stop();
});

const release = (name, note) => helmRelease('default', name, { postRenderers: note && noteRenderers(note) });
const withPatches = (name, ...patches) => helmRelease('default', name, { postRenderers: [{ kustomize: { patches } }] });

describe.each([
  ['client-side', ['apply']],
  ['server-side', ['apply', '--server-side']],
  ['replace', ['replace']],
])('kubectl, %s', (name, verb) => {
  const write = async (object, ...flags) =>
    JSON.parse(await plane.kubectl([...verb, '-f-', '-ojson', ...flags], object));

  test('stamps, forces once for each edit, and leaves a second write without effect', async () => {
    await plane.kubectl([...(name === 'replace' ? ['create'] : verb), '-f-'], release(name, 'one'));
    const created = await write(release(name, 'one'));
    expect(annotation(created, DIGEST)).toBe(postRenderersDigest(release(name, 'one')));
    expect(annotation(created, FORCE)).toBeUndefined();

    const tokens = new Set();
    for (const note of ['two', 'one', 'two', undefined]) {
      const before = await objects.get(created);
      const dryRun = await write(release(name, note), '--dry-run=server');
      expect(await objects.get(created)).toEqual(before);

      const edited = await write(release(name, note));
      expect(annotation(edited, DIGEST)).toBe(postRenderersDigest(release(name, note)));
      expect(annotation(edited, FORCE)).toBe(annotation(edited, REQUESTED));
      expect(annotation(dryRun, FORCE)).toBe(annotation(edited, FORCE));
      expect(edited.metadata.generation).toBe(before.metadata.generation + 1);
      tokens.add(annotation(edited, FORCE));

      expect((await write(release(name, note))).metadata.resourceVersion).toBe(edited.metadata.resourceVersion);
    }
    expect(tokens.size).toBe(4);
  });
});

test('kubectl patch is stamped, and a forged stamp is put right', async () => {
  const object = await objects.apply(release('patched', 'one'));
  const patch = { metadata: { annotations: { [DIGEST]: 'forged' } }, spec: { postRenderers: noteRenderers('two') } };
  await plane.kubectl(['patch', 'helmrelease', 'patched', '--type=merge', '-p', JSON.stringify(patch)]);
  expect(await objects.annotationOf(object, DIGEST)).toBe(postRenderersDigest(patch));
  expect(await objects.annotationOf(object, FORCE)).toMatch(/^fluxgate-/);
});

test('a large integer in values is stored as written', async () => {
  const text = JSON.stringify(release('large', 'one')).replace('"spec":{', '"spec":{"values":{"id":9007199254740993},');
  await plane.kubectl(['apply', '--server-side', '-f-'], text);
  const stored = await plane.request('GET', pathOf(release('large')));
  expect(stored.text).toContain('"id":9007199254740993');
  expect(annotation(stored.json, DIGEST)).toBeDefined();
});

test('kubectl prints every fault of a refused object, and nothing is stored', async () => {
  const object = withPatches('refused', BROKEN, { patch: 'patches/replicas.yaml' });
  object.metadata.annotations = { 'path.fluxgate.dev/a': '$.spec.values.a[0', 'policy.fluxgate.dev/a': 'default:a' };
  const { status, stderr } = await plane.tryKubectl(['apply', '-f-'], object);
  expect(status).toBe(1);
  expect(stderr).toMatch(/patches\[0\]\.patch, line 1: .*"delete".*\(patch-[a-z-]+\)/);
  expect(stderr).toMatch(/patches\[1\]\.patch.*\(patch-[a-z-]+\)/);
  expect((await plane.request('GET', pathOf(object))).status).toBe(404);
});

test('a Kustomization with a broken patch is refused', async () => {
  await expect(objects.apply(kustomization('default', 'refused', { patches: [BROKEN] }))).rejects.toThrow(
    /400.*spec\.patches\[0\]/,
  );
});

test('a warning reaches kubectl', async () => {
  const patch = '- op: remove\n  path: /spec/replicas\n';
  const { status, stderr } = await plane.tryKubectl(['apply', '-f-'], withPatches('warned', { target: {}, patch }));
  expect(status).toBe(0);
  expect(stderr).toMatch(/^Warning: spec\.postRenderers\[0\]\.kustomize\.patches\[0\]\.target/m);
});

test('a write that suspends passes with a fault, which is refused on resuming until it is mended', async () => {
  const write = (suspend, ...patches) =>
    plane.tryKubectl(['apply', '--server-side', '-f-'], kustomization('default', 'braked', { suspend, patches }));
  await write(false);
  expect(await write(true, BROKEN)).toMatchObject({ status: 0, stderr: expect.stringContaining('before you resume') });
  const suspended = await objects.get(kustomization('default', 'braked'));
  expect((await write(true, BROKEN)).status).toBe(0);
  expect(await objects.get(suspended)).toEqual(suspended);

  expect(await write(false, BROKEN)).toMatchObject({ status: 1, stderr: expect.stringContaining('patches[0]') });
  expect(await write(false)).toMatchObject({ status: 0, stderr: '' });
  expect((await objects.get(suspended)).metadata.annotations).toBeUndefined();
});

test('an object that was stored broken can be edited and deleted, finalizer and all', async () => {
  await server.pause();
  const stored = withPatches('old', BROKEN);
  stored.metadata.finalizers = ['finalizers.fluxcd.io'];
  await objects.apply(stored);
  await server.restart();

  const moved = withPatches('old', noteRenderers('x')[0].kustomize.patches[0], BROKEN);
  const edit = await plane.tryKubectl([
    'patch',
    'helmrelease',
    'old',
    '--type=merge',
    '-p',
    JSON.stringify({ spec: moved.spec }),
  ]);
  expect(edit).toMatchObject({ status: 0, stderr: expect.stringMatching(/Warning: .*patches\[1\]/) });
  await expect(objects.patch(stored, { spec: withPatches('old', BROKEN, BROKEN).spec })).rejects.toThrow(/denied/);

  await plane.kubectl(['delete', 'helmrelease', 'old', '--wait=false']);
  const deleting = await objects.get(stored);
  const edited = await objects.patch(stored, { spec: withPatches('old', BROKEN, BROKEN).spec });
  expect(edited.metadata.annotations).toEqual(deleting.metadata.annotations);
  await plane.kubectl(['patch', 'helmrelease', 'old', '--type=merge', '-p', '{"metadata":{"finalizers":null}}']);
  expect((await plane.request('GET', pathOf(stored))).status).toBe(404);
});
