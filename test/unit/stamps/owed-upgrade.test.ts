import { describe, expect, test } from 'vitest';
import { restamp, settled, stamp } from '../../support/core.js';
import { helmRelease, noteRenderers } from '../../support/objects.js';

const FORCE = 'reconcile.fluxcd.io/forceAt';
const RESET = 'reconcile.fluxcd.io/resetAt';
const OWED = 'fluxgate.dev/upgrade-owed';
const FAILED = 'fluxgate.dev/upgrade-failed';

const entry = (version, more) => ({ name: 'b', namespace: 'a', firstDeployed: 't1', version, ...more });
const ready = (status, reason, ...others) => ({
  conditions: [{ type: 'Ready', status, reason }, ...others.map((type) => ({ type, status: 'True' }))],
});
const retries = (count, more) => ({ upgrade: { remediation: { retries: count, ...more } } });
const owing = (status, spec, debt) =>
  settled(
    helmRelease('a', 'b', spec, { [OWED]: JSON.stringify({ causes: ['includes'], after: 3, retries: 0, ...debt }) }),
    status,
  );
const rolledBack = (version, action = 'rollback') => [
  entry(version, { status: 'deployed', action }),
  entry(version - 1, { status: 'failed' }),
  entry(version - 2, { status: 'superseded' }),
];

/** What the leader's write makes of the debt. */
async function next(release) {
  const { annotations } = await restamp(release);
  if (annotations[FAILED]) return 'given up';
  if (!annotations[OWED]) return 'closed';
  return annotations[FORCE] === release.metadata.annotations[FORCE] ? 'waits' : 'asks';
}

describe('a debt after revision 3', () => {
  test.each([
    ['an upgrade', { history: [entry(4), entry(3)] }],
    ['a new install', { history: [entry(1)] }],
    ['an upgrade by a controller without a history', { lastReleaseRevision: 4 }],
    ['an upgrade that follows a failed one', { history: rolledBack(5, 'upgrade') }],
  ])('is closed by %s, but only in the leader’s write', async (_, status) => {
    expect(await next(owing(status))).toBe('closed');
    expect((await stamp(owing(status), owing(status))).patch).toEqual([]);
  });

  const TESTED = { test: { enable: true } };
  const failedTest = { status: 'deployed', testHooks: { smoke: { phase: 'Failed' } } };
  const unnamed = rolledBack(5).map((one) => ({ ...one, action: undefined }));
  test.each([
    ['the rollback of an earlier upgrade', { history: rolledBack(4) }, {}, 'asks'],
    ['a rollback with a retry left', { history: rolledBack(5), upgradeFailures: 1 }, retries(1), 'asks'],
    ['a rollback with unlimited retries', { history: rolledBack(5), upgradeFailures: 99 }, retries(-1), 'asks'],
    ['a rollback without retries', { history: rolledBack(5), upgradeFailures: 1 }, {}, 'given up'],
    ["Flux's own attempts", { history: rolledBack(7), upgradeFailures: 2 }, retries(1), 'given up'],
    ['a rollback that the history does not name', { history: unnamed, upgradeFailures: 1 }, retries(1), 'asks'],
    ['the same history where nothing is rolled back', { history: unnamed }, {}, 'closed'],
    ['tests that have not run', { history: [entry(4)] }, TESTED, 'waits'],
    ['tests that passed', { history: [entry(4, { testHooks: {} })] }, TESTED, 'closed'],
    ['tests that failed', { history: [entry(4, failedTest)], ...ready('False', 'TestFailed') }, TESTED, 'given up'],
    ['ignored tests', { history: [entry(4, failedTest)] }, { test: { enable: true, ignoreFailures: true } }, 'closed'],
    [
      'a failure that Flux is retrying',
      { history: [entry(4, { status: 'failed' })], ...ready('False', 'UpgradeFailed', 'Reconciling') },
      {},
      'waits',
    ],
    ['a wait for a dependency', { history: [entry(3)], ...ready('False', 'DependencyNotReady') }, {}, 'waits'],
    ['a stall on older content', { history: [entry(3)], ...ready('False', 'UpgradeFailed', 'Stalled') }, {}, 'asks'],
    ['a stall after a wait', { history: [entry(3)], ...ready('Unknown', 'Progressing', 'Stalled') }, {}, 'asks'],
  ])('meets %s', async (_, status, spec, expected) => {
    expect(await next(owing(status, spec))).toBe(expected);
  });

  test('gets as many attempts as the remediation allows, also where Flux does not count', async () => {
    let release = owing({ history: rolledBack(5) }, retries(2));
    const steps = [];
    for (const revision of [7, 9, 11]) {
      steps.push(await next(release));
      const { object, annotations } = await restamp(release);
      expect(annotations).not.toHaveProperty([RESET]);
      release = settled(object, { history: rolledBack(revision) });
    }
    expect(steps).toEqual(['asks', 'asks', 'given up']);
  });

  test('resets the failures of earlier changes with its first attempt', async () => {
    const { annotations } = await restamp(owing({ history: [entry(3, { status: 'failed' })], upgradeFailures: 2 }));
    expect(annotations[RESET]).toBe(annotations[FORCE]);
    expect((await restamp(owing({ history: [entry(3)] }))).annotations).not.toHaveProperty([RESET]);
  });

  describe('that was given up', () => {
    const givenUp = async () => (await restamp(owing({ history: rolledBack(5) }))).object;

    test('stays so', async () => {
      expect((await restamp(await givenUp())).patch).toEqual([]);
    });

    test('is owed again after an edit or a reset, as an ordinary change would be tried again', async () => {
      const release = await givenUp();
      const edited = settled({ ...release, metadata: { ...release.metadata, generation: 2 } });
      for (const changed of [edited, settled(release, { lastHandledResetAt: 'now' })]) {
        expect(await next((await restamp(changed)).object)).toBe('asks');
      }
    });

    test('is forgotten once an upgrade is deployed', async () => {
      expect(await next(settled(await givenUp(), { history: [entry(6)] }))).toBe('closed');
    });
  });
});

describe('a post-renderer edit', () => {
  const release = (note, spec) => helmRelease('a', 'b', { postRenderers: noteRenderers(note), ...spec });
  const deployed = async (status) => settled((await stamp(release('one'))).object, { history: [entry(1)], ...status });

  test.each([
    [{ releaseName: 'other' }, { history: [entry(1, { name: 'other' })] }],
    [{ targetNamespace: 'other' }, { history: [entry(1, { name: 'other-b', namespace: 'other' })] }],
    [{ storageNamespace: 'other' }, { history: [entry(1)], storageNamespace: 'other' }],
  ])('together with %j is paid by the install', async (spec, status) => {
    const { object, annotations } = await stamp(release('two', spec), await deployed());
    expect(annotations).not.toHaveProperty([FORCE]);
    expect(await next(settled(object, { ...status, lastAttemptedReleaseAction: 'install' }))).toBe('closed');
  });

  test('together with a releaseName that spells out the default is forced', async () => {
    expect((await stamp(release('two', { releaseName: 'b' }), await deployed())).annotations).toHaveProperty([FORCE]);
  });

  test('is paid by the install that follows an uninstall remediation', async () => {
    const { object } = await stamp(release('two'), await deployed());
    const status = { history: [entry(1, { firstDeployed: 't2' })], lastAttemptedReleaseAction: 'install' };
    expect(await next(settled(object, status))).toBe('closed');
  });

  test('back to a digest that was rolled back is requested', async () => {
    const { annotations } = await stamp(release('two'));
    const observedPostRenderersDigest = annotations['fluxgate.dev/post-renderers-digest'];
    const stored = await deployed({ history: rolledBack(3), observedPostRenderersDigest });
    expect((await stamp(release('two'), stored)).annotations).toHaveProperty([FORCE]);
  });

  test('that was rolled back in an outage gets its remaining attempts', async () => {
    const { annotations, object } = await stamp(release('two', retries(1)));
    const observedPostRenderersDigest = annotations['fluxgate.dev/post-renderers-digest'];
    const stored = await deployed({ history: rolledBack(3), upgradeFailures: 1, observedPostRenderersDigest });
    expect(await next((await restamp({ ...stored, spec: object.spec })).object)).toBe('asks');
  });
});

describe('postRenderStrategy', () => {
  const release = (postRenderStrategy) =>
    helmRelease('a', 'b', { postRenderers: noteRenderers('one'), postRenderStrategy });
  const deployed = async (strategy) => settled((await stamp(release(strategy))).object, { history: [entry(1)] });

  test.each([
    [undefined, 'nohooks'],
    ['nohooks', 'separate'],
    ['nohooks', undefined],
  ])('from %s to %s forces one upgrade under the same digest', async (before, after) => {
    const stored = await deployed(before);
    const { annotations, object } = await stamp(release(after), stored);
    expect(annotations).toHaveProperty([FORCE]);
    const digest = 'fluxgate.dev/post-renderers-digest';
    expect(annotations[digest]).toBe(stored.metadata.annotations[digest]);
    expect((await stamp(release(after), object)).annotations).toEqual(annotations);
  });

  test('edited in an outage is repaired, but first sight requests nothing', async () => {
    const slipped = async (before) => ({ ...(await deployed(before)), spec: release('separate').spec });
    expect((await restamp(await slipped('nohooks'))).annotations).toHaveProperty([FORCE]);
    expect((await restamp(await slipped(undefined))).annotations).not.toHaveProperty([FORCE]);
  });
});
