import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { annotation, gitRepository, helmChart, helmRelease, including, objectsIn, pathOf } from './objects.js';
import { eventually } from './processes.js';

export const REQUESTED = 'reconcile.fluxcd.io/requestedAt';
export const FORCE = 'reconcile.fluxcd.io/forceAt';
export const INCLUDE_DIGEST = 'fluxgate.dev/include-digest';
export const OWED = 'fluxgate.dev/upgrade-owed';

const hash = (algorithm, text) => `${algorithm}:${createHash(algorithm).update(text).digest('hex')}`;
const now = () => new Date().toISOString().replace(/\.\d+/, '');

export const conditions = (status = 'True', reason = 'Succeeded') => [
  { type: 'Ready', status, reason, message: '', lastTransitionTime: now() },
];

/** The status writes of Flux's controllers, made by the test, one reconcile a call. */
export function playedFlux(plane) {
  const objects = objectsIn(plane);
  const artifact = (revision, content) => ({
    revision,
    digest: hash('sha256', content),
    lastUpdateTime: now(),
    path: 'a',
    url: 'http://a',
  });
  const finish = (live, status) =>
    objects.setStatus(live, {
      observedGeneration: live.metadata.generation,
      lastHandledReconcileAt: annotation(live, REQUESTED),
      conditions: conditions(),
      ...status,
    });

  const played = {
    /** The artifact depends on `commit` and on what the includes hold now, unless `content` is given. */
    async fetch(repository, commit, content) {
      const live = await objects.get(repository);
      const included = await Promise.all(
        (live.spec.include ?? []).map(({ repository: { name } }) =>
          plane.request('GET', pathOf(gitRepository(live.metadata.namespace, name))),
        ),
      );
      const includedArtifacts = included.flatMap(({ json }) => json.status.artifact ?? []);
      const held = content ?? commit + includedArtifacts.map(({ digest }) => digest);
      return finish(live, { artifact: artifact(`main@${hash('sha1', commit)}`, held), includedArtifacts });
    },
    async build(chart) {
      const live = await objects.get(chart);
      const { artifact: source } = (await objects.get(gitRepository(live.metadata.namespace, live.spec.sourceRef.name)))
        .status;
      return finish(live, {
        artifact: artifact('1.0.0', source.digest),
        observedSourceArtifactRevision: source.revision,
      });
    },
    /** Ends a reconcile with this Helm revision as the newest. */
    async release(release, version, status) {
      const live = await objects.get(release);
      const { name, namespace } = live.metadata;
      const snapshot = { name, namespace, version, status: 'deployed', chartName: 'app', chartVersion: '1.0.0' };
      const details = { digest: 'd', configDigest: 'd', firstDeployed: now(), lastDeployed: now() };
      return finish(live, {
        history: [{ ...snapshot, ...details }],
        lastHandledForceAt: annotation(live, FORCE),
        ...status,
      });
    },
    /** `values`, included by `charts`, with a chart and its release, all reconciled. */
    async chain(namespace) {
      const [values, charts] = [
        gitRepository(namespace, 'values'),
        gitRepository(namespace, 'charts', including('values')),
      ];
      const [chart, release] = [helmChart(namespace, `${namespace}-app`), helmRelease(namespace, 'app')];
      for (const repository of [values, charts])
        await objects.apply(repository).then(() => played.fetch(repository, 'first'));
      await objects.apply(release);
      await objects.apply(chart).then(played.build);
      await played.release(release, 1);
      return { namespace, values, charts, chart, release };
    },
    /** Resolves with the object once the annotation differs from what it was. */
    async untilMoved(object, key, from) {
      await eventually(async () =>
        assert.notEqual(await objects.annotationOf(object, key), from, `${key} did not move`),
      );
      return objects.get(object);
    },
    /** The leader has seen all earlier writes to repositories, charts and releases once it has stamped a later chain. */
    async untilWatched() {
      const { charts, chart, release } = await played.chain(await plane.namespace());
      for (const marker of [charts, chart, release]) await played.untilMoved(marker, INCLUDE_DIGEST);
    },
    /** Nobody writes to these objects before `untilLeaderIsDone` resolves. */
    async expectUntouched(list, untilLeaderIsDone) {
      const before = await Promise.all(list.map(objects.get));
      await untilLeaderIsDone();
      assert.deepEqual(await Promise.all(list.map(objects.get)), before);
    },
  };
  return played;
}
