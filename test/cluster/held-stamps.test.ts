import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { postRenderersDigest } from '../../src/flux/post-renderers.js';
import { startControlPlane } from '../support/control-plane.js';
import { filled, LIMIT, sizeOf } from '../support/full-annotations.js';
import {
  annotation,
  configMap,
  gitRepository,
  helmChart,
  helmRelease,
  imagePolicy,
  including,
  kustomization,
  noteRenderers,
  objectsIn,
} from '../support/objects.js';
import { FORCE, INCLUDE_DIGEST, playedFlux } from '../support/played-flux.js';
import { eventually } from '../support/processes.js';
import { installFluxgate } from '../support/webhooks.js';

const PIN = { 'fluxgate.dev/pin-values': 'true' };
const PATH = { 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': 'default:app:tag' };
const VALUES = { values: { tag: '1' }, valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] };

let plane, server, objects, flux, policyFile;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  flux = playedFlux(plane);
  policyFile = join(plane.dir, 'policy.yaml');
  writeFileSync(policyFile, '{}');
  server = await installFluxgate(plane, ['--policy', policyFile], { failurePolicy: 'Fail' });
  await objects.apply(configMap('default', 'values', { 'values.yaml': 'a: 1' }));
  await objects.setStatus(await objects.apply(imagePolicy('default', 'app')), { latestRef: { name: 'app', tag: '7' } });
});
afterAll(async () => {
  await server?.stop();
  await plane?.stop();
});

describe('with full annotations', () => {
  const untilWarned = (object) =>
    eventually(async () =>
      expect(await objects.eventsOf(object, 'PolicyFinding')).toContainEqual(
        expect.objectContaining({ message: expect.stringContaining('256 KiB') }),
      ),
    );
  const leadersWrites = ({ kind, metadata }) =>
    server
      .logs()
      .filter((entry) => entry.kind === kind && entry.name === metadata.name && entry.operation === 'UPDATE');

  beforeAll(async () => {
    await flux.fetch(await objects.apply(gitRepository('default', 'values')), 'first');
    await flux.fetch(await objects.apply(gitRepository('default', 'charts', including('values'))), 'first');
  });

  const marked = noteRenderers('git # {"$imagepolicy": "default:app:tag"}')[0].kustomize;
  test.each([
    ['post-renderers-digest', helmRelease('default', 'renderers', { postRenderers: noteRenderers('a') })],
    ['pinned-values', helmRelease('default', 'pinned', VALUES, PIN)],
    ['images', helmRelease('default', 'path', VALUES, PATH)],
    ['images', kustomization('default', 'marker', marked, { 'fluxgate.dev/resolve-markers': 'true' })],
    ['include-digest', gitRepository('default', 'parent', including('values'))],
    ['built-from', helmChart('default', 'chart')],
  ])('%s is left out whole, the leader does not try, and it comes once there is room (%#)', async (stamp, manifest) => {
    const full = filled(manifest, 10);
    const created = await plane.tryKubectl(['create', '--field-manager=test-applier', '-f-'], full);
    expect(created).toMatchObject({ status: 0, stderr: expect.stringMatching(/Warning: .*256 KiB/) });
    await untilWarned(manifest);
    const stored = await objects.get(manifest);
    expect(stored.metadata.annotations).toEqual(full.metadata.annotations);
    expect(stored.spec).toMatchObject(manifest.spec);
    expect(leadersWrites(manifest)).toEqual([]);

    await objects.patch(manifest, { metadata: { annotations: { filler: null } } });
    await flux.untilMoved(manifest, `fluxgate.dev/${stamp}`);
  });

  test('an edit to a post-renderer is stored, and its upgrade is requested once there is room', async () => {
    const release = (note) => helmRelease('default', 'edited', { postRenderers: noteRenderers(note) });
    const created = await objects.apply(release('one'));
    await flux.release(created, 1, { observedPostRenderersDigest: postRenderersDigest(created) });
    const stamps = sizeOf(created);
    expect(sizeOf(await objects.apply(filled(release('two'), stamps)))).toBe(LIMIT);
    await flux.release(created, 1);
    await untilWarned(release('two'));
    expect(await objects.annotationOf(release('two'), FORCE)).toBeUndefined();
    expect(annotation(await objects.apply(release('two')), FORCE)).toBeDefined();
  });

  test('an owed upgrade outlasts annotations that leave it no room', async () => {
    const release = (note) => helmRelease('default', 'owing', { postRenderers: noteRenderers(note) });
    await flux.release(await objects.apply(release('one')), 1);
    await objects.apply(release('two'));
    const full = await objects.apply(filled(release('two'), 0));
    expect(full.metadata.labels).toEqual({ 'fluxgate.dev/upgrade-owed': 'post-renderers.1' });
    await flux.release(full, 1);
    await untilWarned(full);
    const { metadata } = await objects.get(full);
    expect((await objects.apply(filled(release('two'), 0))).metadata.resourceVersion).toBe(metadata.resourceVersion);

    await objects.apply(release('two'));
    await flux.untilMoved(release('two'), FORCE);
    expect((await objects.get(full)).metadata.labels).toBeUndefined();
  });

  test("a stored stamp gives way to the author's annotations, but an opt-in's state does not", async () => {
    const repository = gitRepository('default', 'grown', including('values'));
    expect(annotation(await objects.apply(repository), INCLUDE_DIGEST)).toBeDefined();
    expect(annotation(await objects.apply(filled(repository, 0)), INCLUDE_DIGEST)).toBeUndefined();

    const release = helmRelease('default', 'grown', VALUES, { ...PIN, ...PATH });
    await objects.apply(release);
    await expect(objects.apply(filled(release, 0))).rejects.toThrow(/: 400 .*256 KiB/s);
  });
});

describe('a refused write that passes undoes no stamp', () => {
  const REFUSED = { 'path.fluxgate.dev/b': '$.spec.values.other', 'policy.fluxgate.dev/b': 'tenant:app:tag' };
  // Secrets may not be pinned, and the policy is another tenant's.
  const valuesFrom = [...VALUES.valuesFrom, { kind: 'Secret', name: 'secret' }];
  const refused = (name, spec) =>
    helmRelease('default', name, { ...VALUES, valuesFrom, ...spec }, { ...PIN, ...PATH, ...REFUSED });

  async function expectHeld(name, write) {
    const before = await objects.apply(helmRelease('default', name, VALUES, { ...PIN, ...PATH }));
    expect(before.spec).toMatchObject({
      values: { tag: '7' },
      valuesFrom: [{ name: expect.stringMatching(/-fluxgate-/) }],
    });
    await expect(objects.apply(refused(name))).rejects.toThrow(/400.*does not allow.*is a Secret/s);
    const { spec } = await write();
    expect(spec.values).toEqual({ tag: '7' });
    expect(spec.valuesFrom[0]).toEqual(before.spec.valuesFrom[0]);
  }

  test('because it suspends', () => expectHeld('braked', () => objects.apply(refused('braked', { suspend: true }))));

  test('in audit mode', () =>
    expectHeld('audited', async () => {
      writeFileSync(policyFile, 'audit: true');
      await eventually(async () => expect(await server.metric('fluxgate_policy_reloads_total')).toBe(1));
      return objects.apply(refused('audited'));
    }));
});
