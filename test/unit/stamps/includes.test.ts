import { describe, expect, test } from 'vitest';
import { RECONCILER_AFTER_REPUBLISH } from '../../../src/model/request.js';
import { restamp, settled, stamp, viewOf } from '../../support/core.js';
import { gitRepository, helmChart, helmRelease, including } from '../../support/objects.js';

const FORCE = 'reconcile.fluxcd.io/forceAt';
const at = (second) => `2026-01-01T00:00:0${second}Z`;

const parent = (revision, included, second = 1) =>
  settled(gitRepository('a', 'charts', including('values')), {
    artifact: { revision: `main@sha1:${revision}`, digest: `${revision}+${included}`, lastUpdateTime: at(second) },
    includedArtifacts: [{ digest: included }],
  });
const built = (chart, revision, second = 1) =>
  settled(chart, { observedSourceArtifactRevision: `main@sha1:${revision}`, artifact: { lastUpdateTime: at(second) } });
const baseline = async (spec) =>
  built((await stamp(helmChart('a', 'a-app', spec), undefined, { cluster: viewOf(parent('r1', 'v1')) })).object, 'r1');
const rebuilt = async (spec) =>
  built((await restamp(await baseline(spec), { cluster: viewOf(parent('r1', 'v2')) })).object, 'r1', 5);
const VERSIONED = {
  version: '1.x',
  sourceRef: { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository', name: 'charts' },
};

test('a re-apply reads nothing and moves nothing, even when the source has', async () => {
  const chart = await rebuilt();
  const again = await stamp(helmChart('a', 'a-app'), chart, { cluster: viewOf(new Error('read')) });
  expect(again.failures).toEqual([]);
  expect([again.object.spec, again.annotations]).toEqual([chart.spec, chart.metadata.annotations]);
});

test('a failed read keeps the old stamps and denies nothing', async () => {
  const chart = await rebuilt();
  expect(await restamp(chart, { cluster: viewOf(new Error('down')) })).toMatchObject({
    patch: [],
    findings: [],
    failures: [{ id: 'chart-includes' }],
  });
});

test("spec.version carries the stamp only beside an author's apiVersion, and is given back", async () => {
  expect((await rebuilt({ version: '1.x' })).spec).toMatchObject({
    version: '1.x',
    sourceRef: { apiVersion: expect.stringMatching(/^fluxgate/) },
  });
  const chart = await rebuilt(VERSIONED);
  expect(chart.spec).toMatchObject({ ...VERSIONED, version: expect.stringContaining('fluxgate') });
  const moved = await stamp(
    { ...chart, spec: { ...chart.spec, sourceRef: { kind: 'HelmRepository', name: 'b' } } },
    chart,
  );
  expect([moved.object.spec.version, moved.annotations]).toEqual(['1.x', {}]);
});

test('a carrier that an outage reset is not put back', async () => {
  const chart = await rebuilt(VERSIONED);
  const reset = { ...chart, spec: { ...chart.spec, version: '1.x' } };
  expect((await restamp(reset, { cluster: viewOf(parent('r1', 'v2')) })).object.spec).toEqual(reset.spec);
});

test('suspending and resuming a chart count as no unseen edit, while its source publishes the same again', async () => {
  const cluster = viewOf(parent('r1', 'v1', 5));
  let chart = await baseline();
  for (const suspend of [true, false]) {
    const { object } = await stamp({ ...chart, spec: { ...chart.spec, suspend } }, chart, { cluster });
    chart = { ...object, metadata: { ...object.metadata, generation: chart.metadata.generation + 1 } };
  }
  expect(JSON.parse(chart.metadata.annotations['fluxgate.dev/built-from'])).not.toHaveProperty('rebuild');
  expect((await restamp(chart, { cluster })).patch).toEqual([]);
});

test('a new branch on the same commit does not hide new content', async () => {
  const repository = parent('r1', 'v2');
  repository.status.artifact.revision = 'other@sha1:r1';
  expect((await restamp(await baseline(), { cluster: viewOf(repository) })).object.spec.sourceRef).toHaveProperty(
    'apiVersion',
  );
});

test.each([
  ['built after the artifact', 4, undefined, false],
  ['built in the same second', 3, undefined, false],
  ['built before the artifact', 2, undefined, true],
  ['whose source was seen to publish twice', 3, RECONCILER_AFTER_REPUBLISH, true],
])('under a new revision and new includes, a chart %s', async (_, second, fieldManager, rebuilds) => {
  const options = { cluster: viewOf(parent('r2', 'v2', 3)), ...(fieldManager && { fieldManager }) };
  const { object } = await restamp(built(await baseline(), 'r2', second), options);
  expect('apiVersion' in object.spec.sourceRef).toBe(rebuilds);
});

test.each([
  [2, true],
  [5, true],
  [6, false],
])('at first sight of a chart rebuilt at second 5, a release deployed at second %i', async (second, forced) => {
  const release = settled(helmRelease('a', 'app'), { history: [{ version: 1, lastDeployed: at(second) }] });
  expect(FORCE in (await restamp(release, { cluster: viewOf(await rebuilt()) })).annotations).toBe(forced);
});

test('a chart that was made anew from other content upgrades its release', async () => {
  const release = (
    await restamp(settled(helmRelease('a', 'app'), { history: [{ version: 1 }] }), {
      cluster: viewOf(await baseline()),
    })
  ).object;
  const anew = built(
    (await stamp(helmChart('a', 'a-app'), undefined, { cluster: viewOf(parent('r1', 'v2')) })).object,
    'r1',
  );
  expect((await restamp(release, { cluster: viewOf(anew) })).annotations).toHaveProperty([FORCE]);
});

test('a chart on a source without includes is left alone', async () => {
  const plain = settled(gitRepository('a', 'charts'), { artifact: { revision: 'r', digest: 'd' } });
  expect((await restamp(built(helmChart('a', 'b'), 'r'), { cluster: viewOf(plain) })).patch).toEqual([]);
});

test('removing the last include rebuilds once, and then the chart is no longer followed', async () => {
  const plain = (digest) =>
    viewOf(settled(gitRepository('a', 'charts'), { artifact: { revision: 'main@sha1:r1', digest } }));
  const { object, annotations } = await restamp(await baseline(), { cluster: plain('one') });
  expect(object.spec.sourceRef).toHaveProperty('apiVersion');
  expect(annotations).not.toHaveProperty(['fluxgate.dev/include-digest']);
  expect((await restamp(object, { cluster: plain('two') })).patch).toEqual([]);
});

test('a release whose first install never got a revision is tried with the new content', async () => {
  const failed = settled(helmRelease('a', 'app'), { conditions: [{ type: 'Ready', status: 'False' }] });
  const release = (await restamp(failed, { cluster: viewOf(await baseline()) })).object;
  expect(release.metadata.annotations).not.toHaveProperty([FORCE]);
  expect((await restamp(release, { cluster: viewOf(await rebuilt()) })).annotations).toHaveProperty([FORCE]);
});

test('a repository that has no artifact yet is woken by the first one of its include', async () => {
  const cluster = viewOf(settled(gitRepository('a', 'values'), { artifact: { digest: 'v2' } }));
  const requested = async (repository) =>
    'reconcile.fluxcd.io/requestedAt' in (await restamp(repository, { cluster })).annotations;
  expect(await requested(gitRepository('a', 'charts', including('values')))).toBe(true);
  expect(await requested(parent('r1', 'v1'))).toBe(false);
});

describe('an include that changed under a new commit and changed back', () => {
  const REQUESTED = 'reconcile.fluxcd.io/requestedAt';
  const values = viewOf(settled(gitRepository('a', 'values'), { artifact: { digest: 'v1' } }));

  test('wakes the repository once', async () => {
    const { metadata } = (await restamp(parent('r1', 'v1'), { cluster: values })).object;
    const woken = await restamp({ ...parent('r2', 'v2', 2), metadata }, { cluster: values });
    expect(woken.annotations).toHaveProperty([REQUESTED]);
    expect((await restamp(woken.object, { cluster: values })).patch).toEqual([]);
  });

  test('is told from a repository that was behind at first sight', async () => {
    const { object, annotations } = await restamp(parent('r2', 'v2'), { cluster: values });
    expect(annotations).not.toHaveProperty([REQUESTED]);
    expect((await restamp(object, { cluster: values })).patch).toEqual([]);
  });

  test.each([
    ['published again after the build', 5, undefined, true],
    ['seen to be published twice', 1, RECONCILER_AFTER_REPUBLISH, true],
    ['older than the build', 1, undefined, false],
  ])('rebuilds the chart if it was %s', async (_, second, fieldManager, rebuilds) => {
    const repository = parent('r2', 'v1', 6);
    repository.status.includedArtifacts[0].lastUpdateTime = at(second);
    const options = { cluster: viewOf(repository), ...(fieldManager && { fieldManager }) };
    const { object } = await restamp(built(await baseline(), 'r2', 3), options);
    expect('apiVersion' in object.spec.sourceRef).toBe(rebuilds);
  });
});
