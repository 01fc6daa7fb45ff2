import { describe, expect, test } from 'vitest';
import { debtOf, givenUpDebtOf } from '../../../src/stamps/upgrades/debt.js';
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

/** A replace arrives without the stored stamps, and an apply with them merged in. */
function writesOf(old, manifest) {
  const annotations = { ...old.metadata.annotations, ...manifest.metadata.annotations };
  return [manifest, { ...manifest, metadata: { ...old.metadata, annotations } }];
}

const stamped = stored.filter(({ metadata }) => metadata.annotations?.['fluxgate.dev/include-digest']);
test.each(stamped)(
  'the stamps of a $kind stay within the limit, and come to rest, whatever the room',
  async (object) => {
    for (let room = 0; room < 900; room += 30) {
      const first = await restamp(filled(withoutState(object), room), { cluster });
      expect(sizeOf(first.object)).toBeLessThanOrEqual(LIMIT);
      expect((await restamp(first.object, { cluster })).patch).toEqual([]);
      expect(first.object.spec.valuesFrom).toEqual(object.spec.valuesFrom);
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

describe('an owed upgrade', () => {
  const FORCE = 'reconcile.fluxcd.io/forceAt';
  const release = (note, spec) => helmRelease('a', 'b', { postRenderers: noteRenderers(note), ...spec });
  const atRevision = (object, version) => settled(object, { history: [{ version, status: 'deployed' }] });
  const deployed = async () => atRevision((await stamp(release('one'), undefined, { cluster })).object, 1);
  const owing = async () => atRevision((await stamp(release('two'), await deployed(), { cluster })).object, 1);
  const givenUp = async () => {
    const { 'fluxgate.dev/upgrade-owed': debt, ...others } = (await owing()).metadata.annotations;
    return atRevision(
      helmRelease('a', 'b', release('two').spec, { ...others, 'fluxgate.dev/upgrade-failed': debt }),
      1,
    );
  };
  const neverStamped = async () => atRevision(filled(release('one'), 0), 1);
  const waitingForRoom = async () => ({ ...filled(await deployed(), 0), spec: release('two').spec });

  async function store(write, old) {
    const { object, findings } = await stamp(write, old, { cluster });
    expect(findings.filter(({ severity }) => severity === 'deny')).toEqual([]);
    expect(sizeOf(object)).toBeLessThanOrEqual(LIMIT);
    return atRevision(object, 1);
  }

  test.each([
    ['that is stored', owing, release('two')],
    ['that was given up', givenUp, release('two')],
    ['for an edit in the write that fills them', deployed, release('two')],
    ['for an edit that waits for room', waitingForRoom, release('two')],
    ['for an edit of a release that never had room', neverStamped, release('two')],
    ['for a strategy of such a release', neverStamped, release('one', { postRenderStrategy: 'nohooks' })],
  ])('%s outlasts full annotations, whatever the room', async (_, make, manifest) => {
    const old = await make();
    for (let room = 0; room < 900; room += 60) {
      for (const write of writesOf(old, filled(manifest, room))) {
        const full = await store(filled(manifest, room), await store(write, old));
        const { object } = await restamp(await store(manifest, full), { cluster });
        expect(debtOf(object) ?? givenUpDebtOf(object), `room ${room}`).toMatchObject({ after: 1 });
        expect(object.metadata.labels ?? {}).toEqual({});
        if (debtOf(object)) expect(object.metadata.annotations).toHaveProperty([FORCE]);
      }
    }
  });

  test('is paid by an upgrade that Flux makes while there is no room', async () => {
    const full = await store(filled(release('two'), 0), await deployed());
    expect(debtOf(full)).toBeDefined();
    expect((await restamp(full, { cluster })).patch).toEqual([]);
    expect(debtOf((await restamp(atRevision(full, 2), { cluster })).object)).toBeUndefined();
  });

  test('is requested once at most, whatever the room', async () => {
    const manifest = release('one', { postRenderStrategy: 'nohooks' });
    for (let room = 0; room < 900; room += 30) {
      let object = await store(filled(manifest, room), await deployed());
      const requests = new Set([undefined]);
      for (let turn = 0; turn < 4; turn += 1) {
        requests.add(object.metadata.annotations[FORCE]);
        object = (await restamp(atRevision(object, requests.size), { cluster })).object;
      }
      expect(requests.size, `room ${room}`).toBeLessThanOrEqual(2);
    }
  });
});

describe.each([
  ['pinned-values', 'HelmRelease'],
  ['images', 'HelmRelease'],
  ['built-from', 'HelmChart'],
])('%s of a %s, which cannot be made again,', (name, kind) => {
  const key = `fluxgate.dev/${name}`;
  const old = stored.find((object) => object.kind === kind);

  test('is kept, or the write is refused, whatever the room', async () => {
    const outcomes = new Set();
    for (let room = 0; room < 1600; room += 100) {
      for (const write of writesOf(old, filled(withoutState(old), room))) {
        const { object, annotations, findings } = await stamp(write, old, { cluster });
        const refused = findings.some(({ severity }) => severity === 'deny');
        outcomes.add(refused);
        expect(sizeOf(object)).toBeLessThanOrEqual(LIMIT);
        if (!refused) expect(annotations).toHaveProperty([key]);
      }
    }
    expect(outcomes).toEqual(new Set([true, false]));
  });

  test.each([
    ['suspends', { suspend: true }, {}],
    ['is only audited', {}, { audit: true }],
  ])('is kept by a write that %s, whose own annotation is left out', async (_, spec, policy) => {
    for (const write of writesOf(old, filled(withoutState(old), 0))) {
      const edited = { ...write, spec: { ...write.spec, ...spec } };
      const { annotations, findings } = await stamp(edited, old, { cluster, policy });
      expect(annotations).toHaveProperty([key]);
      expect(annotations).not.toHaveProperty('filler');
      expect(findings).toMatchObject([{ severity: 'warn', field: ['metadata', 'annotations', 'filler'] }]);
    }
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
