import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { postRenderersDigest } from '../../../src/flux/post-renderers.js';
import { restamp, settled, stamp, viewOf } from '../../support/core.js';
import { helmRelease, noteRenderers } from '../../support/objects.js';

const DIGEST = 'fluxgate.dev/post-renderers-digest';
const FORCE = 'reconcile.fluxcd.io/forceAt';
const OWED = 'fluxgate.dev/upgrade-owed';

const release = (note, annotations) =>
  helmRelease('a', 'b', { postRenderers: note && noteRenderers(note) }, annotations);
const digestOf = (note) => postRenderersDigest(release(note));
const deployed = (note, status) =>
  settled(release(note, note && { [DIGEST]: digestOf(note) }), {
    observedPostRenderersDigest: digestOf(note),
    history: [{ version: 3 }],
    ...status,
  });
const RUNNING = {
  conditions: [
    { type: 'Ready', status: 'Unknown', reason: 'Progressing' },
    { type: 'Reconciling', status: 'True' },
  ],
};

const casesIn = (file) =>
  readFileSync(`test/cases/${file}`, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test.each(casesIn('post-renderer-digests.jsonl'))("the digest is Go's for $id", async ({ postRenderers, digest }) => {
  expect((await stamp(helmRelease('a', 'b', { postRenderers }))).annotations).toEqual({ [DIGEST]: digest });
});

for (const { id, postRenderers, digest } of casesIn('legacy-post-renderer-digests.jsonl')) {
  // A known limit: JavaScript lists integer keys first and by value, where the API server sorts all keys as text.
  const run = id === 'strategic-merge-with-numeric-keys' ? test.fails : test;
  run(`the digest of v2beta's patch lists is Go's for ${id}`, () => {
    expect(postRenderersDigest({ spec: { postRenderers } })).toBe(digest);
  });
}

test.each([
  ['an edit', 'one', 'two'],
  ['an addition', undefined, 'one'],
  ['a removal', 'one', undefined],
])('%s forces one upgrade, and the same again on a second pass', async (_, before, after) => {
  const { annotations, object } = await stamp(release(after), deployed(before));
  expect(annotations[DIGEST]).toBe(digestOf(after));
  expect(annotations[FORCE]).toMatch(/^fluxgate-/);
  expect(JSON.parse(annotations[OWED])).toEqual({ causes: ['post-renderers'], after: 3, retries: 0 });
  expect((await stamp(object, deployed(before))).patch).toEqual([]);
});

test.each([
  ['a release without post-renderers', release(), undefined, {}],
  [
    'a creation from a backup',
    release('one', { [DIGEST]: 'old', [OWED]: '{"after":9}' }),
    undefined,
    { [DIGEST]: digestOf('one') },
  ],
  ['an adoption', release('one'), settled(release('one')), { [DIGEST]: digestOf('one') }],
  ['a re-apply', release('one'), deployed('one'), { [DIGEST]: digestOf('one') }],
  [
    'a digest that Flux has observed',
    release('two'),
    deployed('one', { observedPostRenderersDigest: digestOf('two') }),
    { [DIGEST]: digestOf('two') },
  ],
])('%s requests nothing', async (_, object, oldObject, annotations) => {
  expect((await stamp(object, oldObject)).annotations).toEqual(annotations);
});

test('an edit that is undone before Flux acts on it owes nothing', async () => {
  const edited = { ...(await stamp(release('two'), deployed('one'))).object, status: deployed('one').status };
  expect((await stamp(release('one'), edited)).annotations).not.toHaveProperty([OWED]);
});

test('the operator can switch it off', async () => {
  expect(
    (await stamp(release('two'), deployed('one'), { policy: { stamps: { postRenderers: false } } })).patch,
  ).toEqual([]);
});

describe('an edit that slipped by', () => {
  const slipped = (note, status) => ({ ...deployed('one', status), spec: release(note).spec });

  test.each(['two', undefined])('to %s is only noted when Flux has made the upgrade', async (note) => {
    const { annotations } = await restamp(slipped(note, { observedPostRenderersDigest: digestOf(note) }));
    expect(annotations).toEqual({ [DIGEST]: digestOf(note) });
  });

  test('is owed, but not forced, while Flux is at work', async () => {
    const { annotations } = await restamp(slipped('two', RUNNING));
    expect([annotations[FORCE], JSON.parse(annotations[OWED]).after]).toEqual([undefined, 3]);
  });

  test('is forced when Flux is idle without it', async () => {
    expect((await restamp(slipped('two'))).annotations).toHaveProperty([FORCE]);
  });
});

describe('an attempt that left no revision', () => {
  const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();
  const attempt = (endedAt, duration, failures) => ({
    observedPostRenderersDigest: digestOf('two'),
    history: [{ version: 3, status: 'deployed', lastDeployed: at(0) }],
    conditions: ['Ready', 'Released'].map((type) => ({ type, status: 'True', lastTransitionTime: at(endedAt) })),
    lastAttemptedReleaseActionDuration: duration,
    failures,
  });

  test.each([
    ['a long upgrade that succeeded', attempt(125, '2m4.5s'), false],
    ['a success after a failure', attempt(4, '4.2s', 1), false],
    ['a failure right after the revision', attempt(2, '48.1ms', 1), true],
    ['a failure that is no longer counted', attempt(60, '800µs'), true],
    ['a controller that reports no duration', attempt(60), false],
  ])('is told from %s', async (_, status, isForced) => {
    const { annotations } = await restamp({ ...deployed('one', status), spec: release('two').spec });
    expect(FORCE in annotations).toBe(isForced);
  });

  test('does not make an edit back to its digest look deployed', async () => {
    const old = { ...deployed('three'), status: deployed('three', attempt(60, '1s', 1)).status };
    expect((await stamp(release('two'), old)).annotations).toHaveProperty([FORCE]);
  });
});

describe('a release without post-renderers or a strategy', () => {
  const cluster = viewOf();
  const SEEN = { 'fluxgate.dev/post-renderers-seen': 'none', 'fluxgate.dev/post-render-strategy': 'default' };

  test('is noted on creation and by the leader, but not by a re-apply', async () => {
    expect((await stamp(release(), undefined, { cluster })).annotations).toEqual(SEEN);
    expect((await restamp(settled(release()), { cluster })).annotations).toEqual(SEEN);
    expect((await stamp(release(), settled(release()), { cluster })).patch).toEqual([]);
  });

  test('is noted by the write that removes its last post-renderer', async () => {
    const { annotations } = await stamp(release(), deployed('one'), { cluster });
    expect(annotations).toHaveProperty(['fluxgate.dev/post-renderers-seen']);
  });
});

test('post-renderers past the limit get a warning and no stamp', async () => {
  const { patch, findings } = await stamp(
    helmRelease('a', 'b', { postRenderers: [{ kustomize: { images: Array(30_000).fill({}) } }] }),
  );
  expect([patch, findings]).toMatchObject([
    [],
    [{ severity: 'warn', message: expect.stringContaining('more than 30000') }],
  ]);
});
