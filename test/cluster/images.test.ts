import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { postRenderersDigest } from '../../src/flux/post-renderers.js';
import { startControlPlane } from '../support/control-plane.js';
import { CLI } from '../support/fluxgate.js';
import { annotation, helmRelease, imagePolicy, kustomization, noteRenderers, objectsIn } from '../support/objects.js';
import { FORCE, playedFlux } from '../support/played-flux.js';
import { eventually, mustRun, run } from '../support/processes.js';
import { program } from '../support/programs.js';
import { installFluxgate } from '../support/webhooks.js';

const MARKERS = { 'fluxgate.dev/resolve-markers': 'true' };

let plane, server, objects, expectUntouched;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  ({ expectUntouched } = playedFlux(plane));
  for (const name of ['flux-system', 'apps', 'dev', 'prod'])
    await plane.api('POST', '/api/v1/namespaces', { metadata: { name } });
  server = await installFluxgate(plane);
});
afterAll(async () => {
  await server?.stop();
  await plane?.stop();
});

async function publish(namespace, name, tag) {
  const policy = await objects.apply(imagePolicy(namespace, name));
  return objects.setStatus(policy, { latestRef: tag ? { name: `registry.example.com/${name}`, tag } : null });
}

const follows = (reference) => ({
  'path.fluxgate.dev/a': '$.spec.values.image.tag',
  'policy.fluxgate.dev/a': reference,
});
const tagged = (namespace, annotations, spec) =>
  helmRelease(
    namespace,
    'app',
    { values: { image: { tag: 'git' } }, ...spec },
    { ...follows(`${namespace}:app:tag`), ...annotations },
  );
const tagOf = async (release) => (await objects.get(release)).spec.values.image.tag;
const untilTag = (release, tag) => eventually(async () => expect(await tagOf(release)).toBe(tag));

describe.concurrent('a path', () => {
  test("follows its policy, holds against Git's re-apply, and goes back to Git on opting out", async () => {
    const namespace = await plane.namespace();
    await publish(namespace, 'app', '1.9');
    const release = tagged(namespace);
    expect((await objects.apply(release)).spec.values.image.tag).toBe('1.9');
    await publish(namespace, 'app', '1.10');
    await untilTag(release, '1.10');
    const { metadata } = await objects.get(release);
    expect((await objects.apply(release)).metadata).toMatchObject({
      resourceVersion: metadata.resourceVersion,
      generation: 2,
    });
    await eventually(async () =>
      expect(await objects.eventsOf(release, 'ImageUpdated')).toMatchObject([
        { message: `${namespace}:app:tag changed from 1.9 to 1.10` },
      ]),
    );

    const images = (...flags) =>
      mustRun(process.execPath, [CLI, 'images', '-n', namespace, ...flags], { env: plane.env });
    expect(await images()).toBe(
      `HelmRelease ${namespace}/app\n  spec.values.image.tag: "1.10" # ${namespace}:app:tag\n`,
    );
    expect(JSON.parse(await images('-o', 'json')).fields).toMatchObject([
      { name: 'app', field: 'spec.values.image.tag', value: '1.10' },
    ]);

    const plain = await objects.apply(helmRelease(namespace, 'app', release.spec));
    const neverOptedIn = await objects.apply(helmRelease(namespace, 'other'), '&dryRun=All');
    expect(plain.spec.values.image.tag).toBe('git');
    expect(plain.metadata.annotations).toEqual(neverOptedIn.metadata.annotations);
  });

  test('keeps the last value when the policy is emptied, deleted or renamed to nothing', async () => {
    const namespace = await plane.namespace();
    const policy = await publish(namespace, 'app', '1');
    const release = tagged(namespace);
    await objects.apply(release);
    await publish(namespace, 'app', undefined);
    await eventually(async () =>
      expect(await objects.eventsOf(release, 'PolicyFinding')).toMatchObject([
        { message: expect.stringContaining('has no tag') },
      ]),
    );
    await objects.remove(policy);
    await objects.apply(release);
    const { stderr } = await plane.tryKubectl(['replace', '-f-'], tagged(namespace, follows(`${namespace}:other:tag`)));
    expect(stderr).toMatch(/^Warning: .*other does not exist; the value last set is kept/);
    expect(await tagOf(release)).toBe('1');
    await publish(namespace, 'other', '2');
    await untilTag(release, '2');
  });

  test('with an unresolved policy is refused on creation, unless Git is the fallback', async () => {
    const namespace = await plane.namespace();
    await expect(objects.apply(tagged(namespace))).rejects.toThrow(/earlier Kustomization.*image-fallback: git/);
    const release = await objects.apply(tagged(namespace, { 'fluxgate.dev/image-fallback': 'git' }));
    expect(release.spec.values.image.tag).toBe('git');
    await publish(namespace, 'app', '1');
    await untilTag(release, '1');
  });

  test("of a new container is not given its neighbour's image", async () => {
    const namespace = await plane.namespace();
    await publish(namespace, 'app', '7');
    const release = (...names) => {
      const containers = names.map((name) => ({ name, image: `${name}:git` }));
      const annotations = names.flatMap((name) => [
        [`path.fluxgate.dev/${name}`, `$.spec.values.containers[?(@.name=='${name}')].image`],
        [`policy.fluxgate.dev/${name}`, `${namespace}:${name}`],
      ]);
      return helmRelease(namespace, 'app', { values: { containers } }, Object.fromEntries(annotations));
    };
    const imagesIn = ({ spec }) => spec.values.containers.map(({ image }) => image);
    await objects.apply(release('app'));
    expect(imagesIn(await objects.apply(release('side', 'app')))).toEqual(['side:git', 'registry.example.com/app:7']);
    await publish(namespace, 'side', '2');
    await eventually(async () => expect(imagesIn(await objects.get(release()))[0]).toBe('registry.example.com/side:2'));
  });

  test('is restored from a backup before its policy, and follows it again', async () => {
    const namespace = await plane.namespace();
    const policy = await publish(namespace, 'app', '7');
    const { apiVersion, kind, metadata, spec } = await objects.apply(tagged(namespace));
    const backup = { apiVersion, kind, metadata: { namespace, name: 'app', annotations: metadata.annotations }, spec };
    await objects.remove(backup);
    await objects.remove(policy);

    const restored = await plane.tryKubectl(['create', '-f-'], backup);
    expect(restored).toMatchObject({ status: 0, stderr: expect.stringContaining('the value last set is kept') });
    expect((await objects.apply(tagged(namespace))).spec.values.image.tag).toBe('7');
    await publish(namespace, 'app', '8');
    await untilTag(backup, '8');
  });

  test('is not moved while suspended, and catches up in the resuming write', async () => {
    const namespace = await plane.namespace();
    await publish(namespace, 'app', '1');
    await objects.apply(tagged(namespace));
    const release = await objects.apply(tagged(namespace, {}, { suspend: true }));
    await publish(namespace, 'app', '2');
    await expectUntouched([release], async () => {
      // Policies come through one watch, so a later one that has moved its release shows that this one was seen.
      const elsewhere = await plane.namespace();
      await publish(elsewhere, 'app', '1');
      const marker = await objects.apply(tagged(elsewhere));
      await publish(elsewhere, 'app', '2');
      await eventually(async () => expect(await tagOf(marker)).toBe('2'));
    });
    expect(await tagOf(release)).toBe('1');
    expect((await objects.apply(tagged(namespace))).spec.values.image.tag).toBe('2');
  });

  test("may not name a policy in another tenant's namespace", async () => {
    const [namespace, other] = [await plane.namespace(), await plane.namespace()];
    await publish(other, 'app', '1');
    await expect(objects.apply(tagged(namespace, follows(`${other}:app:tag`)))).rejects.toThrow(
      /does not allow; use one in .* or flux-system/,
    );
  });

  test('is refused when it selects a map, or a field that another alias sets', async () => {
    const namespace = await plane.namespace();
    await publish(namespace, 'app', '1');
    await expect(objects.apply(tagged(namespace, { 'path.fluxgate.dev/a': '$.spec.values.image' }))).rejects.toThrow(
      /400.*map/,
    );
    const twice = {
      'path.fluxgate.dev/b': "$.spec.values['image'].tag",
      'policy.fluxgate.dev/b': `${namespace}:app:name`,
    };
    await expect(objects.apply(tagged(namespace, twice))).rejects.toThrow(/400.*path\.fluxgate\.dev\/b/);
  });
});

describe.concurrent('a marker', () => {
  const marker = (namespace) => `# {"$imagepolicy": "${namespace}:app:tag"}`;

  test('in a post-renderer is resolved before the digest is taken, and forces one upgrade', async () => {
    const namespace = await plane.namespace();
    await publish(namespace, 'app', '1.9.0');
    const release = helmRelease(
      namespace,
      'app',
      { postRenderers: noteRenderers(`0.1.0 ${marker(namespace)}`) },
      MARKERS,
    );
    expect(annotation(await objects.apply(release), FORCE)).toBeUndefined();
    for (const [tag, written] of [
      ['1e3', '"1e3"'],
      ['2.0.0', '"2.0.0"'],
    ]) {
      await publish(namespace, 'app', tag);
      await eventually(async () =>
        expect((await objects.get(release)).spec.postRenderers).toEqual(
          noteRenderers(`${written} ${marker(namespace)}`),
        ),
      );
      const live = await objects.get(release);
      expect(annotation(live, 'fluxgate.dev/post-renderers-digest')).toBe(postRenderersDigest(live));
      expect(annotation(live, FORCE)).toBeDefined();
      expect((await objects.apply(release)).metadata.resourceVersion).toBe(live.metadata.resourceVersion);
    }
  });

  test("of a new operation is not given its neighbour's image", async () => {
    const namespace = await plane.namespace();
    await publish(namespace, 'app', '7');
    const add = (name, tag) =>
      `- op: add\n  path: /${name}\n  value: '${tag}' # {"$imagepolicy": "${namespace}:${name}:tag"}\n`;
    const apply = (patch) =>
      objects.apply(kustomization(namespace, 'app', { patches: [{ target: { kind: 'Pod' }, patch }] }, MARKERS));
    await apply(add('app', 'git'));
    const { spec } = await apply(add('side', 'git') + add('app', 'git'));
    expect(spec.patches[0].patch).toBe(add('side', 'git') + add('app', '7'));
  });

  test("in a Kustomization's strategic merge patch changes that scalar alone", async () => {
    const namespace = await plane.namespace();
    const patch = (tag) =>
      `# versions\nkind: HelmRelease\nmetadata: {name:   app}\nspec:\n  values:\n    tag: '${tag}'   ${marker(namespace)}\n`;
    await publish(namespace, 'app', '1');
    const object = await objects.apply(
      kustomization(namespace, 'app', { patches: [{ target: { kind: 'HelmRelease' }, patch: patch('git') }] }, MARKERS),
    );
    await publish(namespace, 'app', '2');
    await eventually(async () => expect((await objects.get(object)).spec.patches[0].patch).toBe(patch('2')));
  });
});

describe('the examples', () => {
  const build = async (folder) => parse(await mustRun(program('kustomize'), ['build', `examples/images/${folder}`]));
  const versionsOf = ({ spec }) => [spec.chart.spec.version, spec.values.image.tag];

  test('set an init container, and leave its neighbour', async () => {
    await publish('apps', 'migrate', '1.1.0');
    const { spec } = await objects.apply(parse(readFileSync('examples/images/init-container.yaml', 'utf8')));
    expect(spec.values.server.initContainers.map(({ image }) => image)).toEqual([
      'busybox:1.36',
      'registry.example.com/migrate:1.1.0',
    ]);
  });

  test.each([
    ['dev', '2.1.0', '1.10'],
    ['prod', '2.0.0', '1.9'],
  ])('keep the versions of %s in one kustomization, in both forms', async (name, chart, image) => {
    expect(versionsOf(await objects.apply(await build(`git/${name}`)))).toEqual([chart, image]);
    await publish('flux-system', `shop-chart-${name}`, `3.0.0-${name}`);
    await publish('flux-system', `shop-${name}`, name);
    expect(versionsOf(await objects.apply(await build(`annotations/${name}`)))).toEqual([`3.0.0-${name}`, name]);
  });
});

test('fluxgate images says so when it has no cluster', async () => {
  const result = await run(process.execPath, [CLI, 'images'], { env: { HOME: plane.dir } });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('there is no kubeconfig') });
});
