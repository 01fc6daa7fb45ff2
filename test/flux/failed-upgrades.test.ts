import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chartFiles, startFlux } from '../support/flux.js';
import { failingUpgrades, holdConfigMapUpdates } from '../support/gate.js';
import { annotation, configMap, helmRelease, noteRenderers } from '../support/objects.js';
import { eventually, mustRun } from '../support/processes.js';
import { program } from '../support/programs.js';
import { crdsWithStrategy } from '../support/strategy-crds.js';
import { installFluxgate } from '../support/webhooks.js';

const DIGEST = 'fluxgate.dev/include-digest';
const OWED = 'fluxgate.dev/upgrade-owed';
const FAILED = 'fluxgate.dev/upgrade-failed';

let flux, server;
beforeAll(async () => {
  flux = await startFlux({ crds: await crdsWithStrategy() });
  server = await installFluxgate(flux.plane);
});
afterAll(async () => {
  await server?.stop();
  await flux?.stop();
});

/** A namespace whose releases show `shared/greeting`: an included file or, for the control, one of the parent's. */
async function setting({ control = false } = {}) {
  const namespace = await flux.plane.namespace();
  const values = await flux.repository(namespace, 'values', { greeting: 'one' });
  const include = [{ repository: { name: 'values' }, toPath: 'app/shared' }];
  const charts = control
    ? await flux.repository(namespace, 'charts', chartFiles({ 'app/shared/greeting': 'one' }))
    : await flux.repository(namespace, 'charts', chartFiles(), { include });
  return {
    namespace,
    values,
    charts,
    greet: (text) => (control ? charts.push({ 'app/shared/greeting': text }) : values.push({ greeting: text })),
    async install(name, spec) {
      const release = helmRelease(namespace, name, spec);
      await flux.objects.apply(release);
      await flux.ready(release);
      if (!control) await flux.untilObject(release, 'stamped', (live) => annotation(live, DIGEST));
      return release;
    },
  };
}

const remediation = (settings) => ({ upgrade: { remediation: settings } });
const statuses = async (release) => (await flux.history(release)).map(({ version, status }) => `${version} ${status}`);

/** Flux has deployed the greeting or has stalled, and fluxgate has nothing more to ask. */
async function outcome(release, greeting) {
  await eventually(async () => {
    const deployed = (await flux.deployed(release)).greeting === greeting;
    const live = await flux.objects.get(release);
    const stalled = flux.condition(live, 'Stalled') && live.status.history[0].version > 1;
    expect(stalled || (deployed && flux.condition(live, 'Ready').status === 'True')).toBeTruthy();
    expect(annotation(live, OWED)).toBeUndefined();
  });
  const live = await flux.objects.get(release);
  return {
    greeting: (await flux.deployed(release)).greeting,
    history: await statuses(release),
    ready: flux.condition(live, 'Ready').status,
  };
}

describe.concurrent('an included commit ends as a commit to the parent does', () => {
  test.each([
    ['one failure and two retries', 1, { retries: 2 }, 'two'],
    ['more failures than retries', 9, { retries: 1 }, 'one'],
    ['a last failure that is left as it is', 9, { retries: 1, remediateLastFailure: false }, 'one'],
    ['one failure and an uninstall', 1, { retries: 1, strategy: 'uninstall' }, 'two'],
  ])('with %s', async (_, failures, settings, greeting) => {
    const [control, included] = await Promise.all(
      [true, false].map(async (control) => {
        const { namespace, install, greet } = await setting({ control });
        const release = await install('app', remediation(settings));
        (await failingUpgrades(flux.plane, namespace))('app', failures);
        await greet('two');
        return outcome(release, 'two');
      }),
    );
    expect(control.greeting).toBe(greeting);
    expect(included).toEqual(control);
  });
});

describe.concurrent('a failed upgrade', () => {
  test('that was given up says so, is tried again after a reset, and leaves the next commit its retries', async () => {
    const { namespace, install, greet } = await setting();
    const release = await install('app', remediation({ retries: 1 }));
    const fail = await failingUpgrades(flux.plane, namespace);
    const givenUp = () => flux.untilObject(release, 'given up', (live) => annotation(live, FAILED));

    fail('app', 2);
    await greet('two');
    await givenUp();
    await eventually(async () => expect(await flux.objects.eventsOf(release, 'UpgradeGivenUp')).toHaveLength(1));
    await flux.reconcile(release);
    await flux.expectSettled(release, 5, { greeting: 'one' });

    await mustRun(program('flux'), ['reconcile', 'hr', '-n', namespace, 'app', '--reset'], { env: flux.plane.env });
    await flux.expectSettled(release, 6, { greeting: 'two' });

    fail('app', 2);
    await greet('three');
    await givenUp();
    fail('app', 1);
    await greet('four');
    await flux.expectSettled(release, 13, { greeting: 'four' });
    expect(await flux.objects.annotationOf(release, FAILED)).toBeUndefined();
  });

  test('for a post-renderer edit is tried again', async () => {
    const { namespace, install } = await setting();
    const spec = (note) => ({ ...remediation({ retries: 1 }), postRenderers: noteRenderers(note) });
    const release = await install('app', spec('one'));
    (await failingUpgrades(flux.plane, namespace))('app', 1);
    await flux.objects.apply(helmRelease(namespace, 'app', spec('two')));
    await flux.expectSettled(release, 4, { note: 'two' });
  });

  test('that stalled a release is mended by a commit that arrives while its dependency upgrades', async () => {
    const { namespace, install, greet } = await setting();
    const elsewhere = await setting();
    const dependency = await elsewhere.install('dependency');
    const release = await install('app', { dependsOn: [{ namespace: elsewhere.namespace, name: 'dependency' }] });
    (await failingUpgrades(flux.plane, namespace))('app', 1);
    await greet('bad');
    await flux.untilObject(release, 'stalled', (live) => flux.condition(live, 'Stalled'));

    const gate = await holdConfigMapUpdates(flux.plane, elsewhere.namespace);
    await elsewhere.greet('two');
    await gate.reached;
    await greet('fixed');
    await flux.untilObject(release, 'waiting', (live) => flux.condition(live, 'Ready').reason === 'DependencyNotReady');
    gate.open();
    await flux.expectSettled(dependency, 2, { greeting: 'two' });
    await flux.expectSettled(release, 3, { greeting: 'fixed' });
  });
});

describe.concurrent('an edit that Flux does not track', () => {
  test('of postRenderStrategy gives one upgrade', async () => {
    const { namespace, install } = await setting();
    const postRenderers = noteRenderers('one');
    const release = await install('app', { postRenderers });
    await flux.objects.apply(helmRelease(namespace, 'app', { postRenderers, postRenderStrategy: 'nohooks' }));
    await flux.expectSettled(release, 2, { note: 'one' });
    const live = await flux.objects.get(release);
    expect(annotation(live, 'fluxgate.dev/post-renderers-digest')).toBe(live.status.observedPostRenderersDigest);
  });

  test.each(['releaseName', 'targetNamespace'])('is paid by the install that a new %s brings', async (field) => {
    const { namespace, install } = await setting();
    await install('app', { postRenderers: noteRenderers('one') });
    const other = await flux.plane.namespace();
    const moved = helmRelease(namespace, 'app', { postRenderers: noteRenderers('two'), [field]: other });
    await flux.objects.apply(moved);

    const deployed = field === 'releaseName' ? configMap(namespace, other) : configMap(other, `${other}-app`);
    await eventually(async () => expect(await flux.deployed(deployed)).toMatchObject({ note: 'two' }));
    await flux.untilObject(moved, 'paid', (live) => !annotation(live, OWED));
    await flux.reconcile(moved);
    expect(await statuses(moved)).toEqual(['1 deployed']);
  });
});

test('an include that changes with a parent commit and changes back in an outage ends as it began', async () => {
  const cases = await Promise.all(
    [false, true].map(async (fetched) => {
      const made = await setting();
      return { ...made, fetched, release: await made.install('app') };
    }),
  );
  await server.pause();
  await Promise.all(
    cases.map(async ({ values, charts, release, fetched }) => {
      await values.push({ greeting: 'two' });
      await charts.push({ 'app/README': 'changed' });
      await flux.expectSettled(release, 2, { greeting: 'two' });
      await values.push({ greeting: 'one' });
      // As at the parent's next interval.
      if (fetched) await flux.reconcile(charts);
    }),
  );
  await server.restart();
  await Promise.all(cases.map(({ release }) => flux.expectSettled(release, 3, { greeting: 'one' })));
});
