import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import {
  annotation,
  gitRepository,
  helmChart,
  helmRelease,
  including,
  noteRenderers,
  objectsIn,
} from '../support/objects.js';
import { conditions, FORCE, INCLUDE_DIGEST, OWED, playedFlux, REQUESTED } from '../support/played-flux.js';
import { eventually } from '../support/processes.js';
import { installFluxgate } from '../support/webhooks.js';

let plane, server, objects, flux;
beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  flux = playedFlux(plane);
  server = await installFluxgate(plane, ['--resync', '1s']);
});
afterAll(async () => {
  await server?.stop();
  await plane?.stop();
});

const expectUntouched = (list) => flux.expectUntouched(list, () => flux.untilWatched().then(() => server.passes()));

async function stampedChain() {
  const chain = await flux.chain(await plane.namespace());
  const baseline = annotation(await flux.untilMoved(chain.release, INCLUDE_DIGEST), INCLUDE_DIGEST);
  return { ...chain, baseline };
}

describe.concurrent('the chain', () => {
  test('moves one link at a time, each only when the one before holds the new content', async () => {
    const { values, charts, chart, release, baseline } = await stampedChain();
    expect(baseline).toMatch(/^sha256:[0-9a-f]{64}$/);

    await flux.fetch(values, 'second');
    const woken = await flux.untilMoved(charts, INCLUDE_DIGEST, baseline);
    expect(annotation(woken, REQUESTED)).toBeDefined();
    await expectUntouched([chart, release]);

    await flux.fetch(charts, 'first');
    const stamped = await flux.untilMoved(chart, INCLUDE_DIGEST, baseline);
    expect(stamped.metadata.generation).toBe(2);
    expect((await objects.apply(chart)).metadata.resourceVersion).toBe(stamped.metadata.resourceVersion);
    await expectUntouched([chart, release]);

    await flux.build(chart);
    const forced = await flux.untilMoved(release, FORCE);
    expect(annotation(forced, INCLUDE_DIGEST)).toBe(annotation(woken, INCLUDE_DIGEST));
    expect(annotation(forced, REQUESTED)).toBe(annotation(forced, FORCE));

    await flux.release(release, 2);
    await flux.untilMoved(release, OWED, annotation(forced, OWED));
    await expectUntouched([values, charts, chart, release]);
    expect(await objects.annotationOf(release, FORCE)).toBe(annotation(forced, FORCE));
    expect(await objects.eventsOf(release, 'UpgradeRequested')).toMatchObject([
      { message: expect.stringContaining('included') },
    ]);
  });

  test('leaves a new revision of the parent to Flux', async () => {
    const { values, charts, chart, release, baseline } = await stampedChain();
    await flux.fetch(values, 'second');
    await flux.fetch(charts, 'second');
    expect((await flux.untilMoved(chart, INCLUDE_DIGEST, baseline)).metadata.generation).toBe(1);
    await flux.build(chart);
    expect(annotation(await flux.untilMoved(release, INCLUDE_DIGEST, baseline), FORCE)).toBeUndefined();
  });

  test("stops where the parent's artifact stays the same", async () => {
    const { values, charts, chart, release, baseline } = await stampedChain();
    const { artifact } = (await objects.get(charts)).status;
    const { status } = await flux.fetch(values, 'second');
    await flux.untilMoved(charts, INCLUDE_DIGEST, baseline);
    await objects.setStatus(charts, {
      artifact: { ...artifact, lastUpdateTime: '2099-01-01T00:00:00Z' },
      includedArtifacts: [status.artifact],
    });
    await expectUntouched([chart, release]);
  });

  test('writes nothing for a cycle or a missing include, and reports both', async () => {
    const namespace = await plane.namespace();
    const [one, two, lone] = [
      ['one', 'two'],
      ['two', 'one'],
      ['lone', 'absent'],
    ].map(([name, other]) => gitRepository(namespace, name, including(other)));
    for (const repository of [one, two, lone]) await objects.apply(repository);
    const chart = await objects.apply(
      helmChart(namespace, 'app', { sourceRef: { kind: 'GitRepository', name: 'one' } }),
    );
    for (const repository of [one, two, lone, one, two]) await flux.fetch(repository, 'first');
    await expectUntouched([one, two, lone, chart]);
    for (const object of [one, two, lone, chart])
      expect(await objects.annotationOf(object, INCLUDE_DIGEST)).toBeUndefined();
    await eventually(async () => {
      expect(await objects.eventsOf(one, 'PolicyFinding')).toMatchObject([
        { message: expect.stringContaining('cycle') },
      ]);
      expect(await objects.eventsOf(lone, 'PolicyFinding')).toMatchObject([
        { message: expect.stringContaining('absent') },
      ]);
    });
  });

  test('refuses an include of itself', async () => {
    await expect(objects.apply(gitRepository('default', 'self', including('self')))).rejects.toThrow(
      /spec\.include\[0\]/,
    );
  });
});

describe.concurrent('an owed upgrade', () => {
  async function editedRelease(status) {
    const namespace = await plane.namespace();
    await objects
      .apply(helmRelease(namespace, 'app', { postRenderers: noteRenderers('one') }))
      .then((live) => flux.release(live, 4, status));
    return objects.apply(helmRelease(namespace, 'app', { postRenderers: noteRenderers('two') }));
  }

  test('is asked for again with a fresh token until the history shows it', async () => {
    let release = await editedRelease();
    const tokens = new Set([annotation(release, FORCE)]);
    for (let drop = 0; drop < 2; drop += 1) {
      await flux.release(release, 4);
      release = await flux.untilMoved(release, FORCE, annotation(release, FORCE));
      expect(annotation(release, REQUESTED)).toBe(annotation(release, FORCE));
      tokens.add(annotation(release, FORCE));
    }
    expect(tokens.size).toBe(3);
    expect(await server.metric(`fluxgate_upgrades_owed{namespace="${release.metadata.namespace}"}`)).toBe(1);
    await flux.release(release, 5);
    expect(annotation(await flux.untilMoved(release, OWED, annotation(release, OWED)), OWED)).toBeUndefined();
  });

  test('is not paid by an upgrade that was running at the stamp', async () => {
    const release = await editedRelease({ conditions: conditions('Unknown', 'Progressing') });
    await flux.release(release, 5);
    await flux.untilMoved(release, FORCE, annotation(release, FORCE));
  });

  test('is not asked for while the release waits for a dependency, but once it stalls', async () => {
    const release = await editedRelease();
    await flux.release(release, 4, { conditions: conditions('False', 'DependencyNotReady') });
    await expectUntouched([release]);
    await flux.release(release, 4, { conditions: conditions('False', 'UpgradeFailed') });
    await flux.untilMoved(release, FORCE, annotation(release, FORCE));
  });
});

test('a stamp that does not take is tried again', async () => {
  const { values, charts, baseline } = await stampedChain();
  const path = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/fluxgate';
  const select = (objectSelector) =>
    plane.api(
      'PATCH',
      path,
      [{ op: 'replace', path: '/webhooks/0/objectSelector', value: objectSelector }],
      'application/json-patch+json',
    );
  await select({ matchLabels: { no: 'object' } });
  await eventually(async () =>
    expect(
      (await objects.apply(helmRelease('default', 'probe', { postRenderers: [] }), '&dryRun=All')).metadata.annotations,
    ).toBeUndefined(),
  );
  const unchanged = await server.metric('fluxgate_reconciler_writes_total{result="unchanged"}');
  await flux.fetch(values, 'second');
  await eventually(async () =>
    expect(await server.metric('fluxgate_reconciler_writes_total{result="unchanged"}')).toBeGreaterThan(unchanged + 1),
  );
  await select({});
  await flux.untilMoved(charts, INCLUDE_DIGEST, baseline);
});

test('first sight records a baseline and sets nothing in motion', async () => {
  await server.pause();
  const { values, charts, chart, release } = await flux.chain(await plane.namespace());
  await flux.fetch(values, 'second');
  await server.restart();
  for (const object of [charts, chart, release]) {
    const live = await flux.untilMoved(object, INCLUDE_DIGEST);
    expect(annotation(live, REQUESTED)).toBeUndefined();
    expect(live.metadata.generation).toBe(1);
  }
  await eventually(async () => expect(await objects.eventsOf(chart, 'ChartMayBeStale')).toHaveLength(1));
});

test('an idle cluster gets no write but the Lease, pass after pass', async () => {
  const writes = async () => {
    const lines = (await plane.request('GET', '/metrics')).text.split('\n');
    const counted =
      /^apiserver_request_total\{.*dry_run="".*resource="(events|configmaps|helm\w+|gitrepositories)".*verb="(POST|PUT|PATCH|APPLY|DELETE)"/;
    return lines.filter((line) => counted.test(line));
  };
  // The rules across objects run five seconds after a pass, and passes are a second apart.
  const untilAllRulesRan = () => server.passes(6);
  await untilAllRulesRan();
  const before = await writes();
  expect(before).not.toEqual([]);
  await untilAllRulesRan();
  expect(await writes()).toEqual(before);
});
