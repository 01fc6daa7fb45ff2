import { describe, expect, test } from 'vitest';
import { restamp, settled, stamp, viewOf } from '../../support/core.js';
import { filled, LIMIT, sizeOf } from '../../support/full-annotations.js';
import { helmRelease, imagePolicy, noteRenderers } from '../../support/objects.js';
import stored from '../../cases/stored-0.1.json' with { type: 'json' };

const cluster = viewOf(...stored);
const STATE = /^fluxgate\.dev\/(images|pinned-values|post-renderers-digest|include-digest|built-from)$/;
const noRoom = (severity, rule) => ({ severity, rule, message: expect.stringContaining('256 KiB') });

function withoutState(object) {
  const annotations = Object.entries(object.metadata.annotations).filter(([key]) => !STATE.test(key));
  return { ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(annotations) } };
}

const stamped = stored.filter(({ metadata }) => metadata.annotations?.['fluxgate.dev/include-digest']);
test.each(stamped)(
  'the stamps of a $kind stay within the limit, and come to rest, whatever the room',
  async (object) => {
    for (let room = 0; room < 900; room += 30) {
      const first = await restamp(filled(withoutState(object), room), { cluster });
      expect(sizeOf(first.object)).toBeLessThanOrEqual(LIMIT);
      expect((await restamp(first.object, { cluster })).patch).toEqual([]);
      expect('fluxgate.dev/pinned-values' in first.annotations).toBe(first.snapshots.length > 0);
      if (room === 0) expect(first.findings[0]).toMatchObject(noRoom('warn', expect.any(String)));
    }
  },
);

describe('post-renderers', () => {
  const release = (note) => helmRelease('a', 'b', { postRenderers: noteRenderers(note) });

  test('are stamped into the last byte, and not past it', async () => {
    const needed = sizeOf((await stamp(release('one'))).object);
    expect(sizeOf((await stamp(filled(release('one'), needed))).object)).toBe(LIMIT);
    expect(await stamp(filled(release('one'), needed - 1))).toMatchObject({
      patch: [],
      decisions: expect.arrayContaining([expect.objectContaining({ stamp: 'post-renderers', state: 'failed' })]),
      findings: [noRoom('warn', 'post-renderers')],
    });
  });

  test('get no new digest without its upgrade, so that the upgrade follows once there is room', async () => {
    const old = settled(filled((await stamp(release('one'))).object, 20));
    const edited = await stamp({ ...old, spec: release('two').spec }, old);
    expect(edited).toMatchObject({ patch: [], findings: [noRoom('warn', 'post-renderers')] });
    const { annotations } = await restamp(filled(edited.object, 1000));
    expect(annotations['reconcile.fluxcd.io/forceAt']).toBeDefined();
  });

  test('keep the old digest through a replace, which drops it', async () => {
    const { object: old, annotations } = await stamp(release('one'));
    const replaced = await stamp(filled(release('two'), sizeOf(old)), settled(old));
    expect(replaced.annotations).toMatchObject(annotations);
  });

  test("give up a stored stamp for the author's annotations", async () => {
    const { object: old } = await stamp(release('one'));
    const { annotations, findings } = await stamp(filled(old, -1), old);
    expect(Object.keys(annotations)).toEqual(['filler']);
    expect(findings).toMatchObject([noRoom('warn', 'post-renderers')]);
  });
});

describe('an image', () => {
  const annotations = { 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': 'a:app:tag' };
  const manifest = helmRelease('a', 'b', { values: { tag: 'git' } }, annotations);
  const at = (tag) => ({ cluster: viewOf({ ...imagePolicy('a', 'app'), status: { latestRef: { name: 'a', tag } } }) });

  test('is not set where it cannot be recorded', async () => {
    expect(await stamp(filled(manifest, 10), undefined, at('9'))).toMatchObject({
      patch: [],
      findings: [noRoom('warn', 'image-policy')],
    });
  });

  test("stays where the next has no room, also against Git's apply", async () => {
    const old = filled((await stamp(manifest, undefined, at('9'))).object, 0);
    expect(await restamp(old, at('10'))).toMatchObject({ patch: [], findings: [noRoom('warn', 'image-policy')] });
    expect((await stamp({ ...old, spec: manifest.spec }, old, at('10'))).object).toEqual(old);
  });

  test('is not given up for a larger annotation: that write is refused', async () => {
    const { object: old } = await stamp(manifest, undefined, at('9'));
    const { findings } = await stamp(filled(manifest, 0), old, at('9'));
    expect(findings).toMatchObject([noRoom('deny', 'image-policy')]);
  });
});
