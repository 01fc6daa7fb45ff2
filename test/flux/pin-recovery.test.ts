import { afterAll, beforeAll, expect, test } from 'vitest';
import { backUp } from '../support/backup.js';
import { chartFiles, startFlux } from '../support/flux.js';
import { installChart } from '../support/installation.js';
import { configMap, helmChart, helmRelease } from '../support/objects.js';
import { PIN, untilPinning, whileUninstalled } from '../support/pinned.js';
import { eventually } from '../support/processes.js';

const FLAGS = ['--lease-duration', '3s'];

let flux, chart;
beforeAll(async () => {
  flux = await startFlux();
  chart = await installChart(flux.plane);
  await chart.startReplica(FLAGS);
  await untilPinning(flux.plane);
});
afterAll(async () => {
  await chart?.stop();
  await flux?.stop();
});

/** A release from Git that runs `one`, while its optional source has `two`. */
async function holding() {
  const namespace = await flux.plane.namespace();
  await flux.repository(namespace, 'charts', chartFiles());
  const app = helmRelease(
    namespace,
    'app',
    { valuesFrom: [{ kind: 'ConfigMap', name: 'values', optional: true }] },
    PIN,
  );
  const values = (message) => ({
    'values.yaml': configMap(namespace, 'values', { 'values.yaml': `message: ${message}` }),
  });
  const fleet = await flux.fleet(namespace, { 'release.yaml': app, ...values('one') });
  await flux.ready(app);
  await fleet.push(values('two'));
  const snapshot = async () => configMap(namespace, (await flux.objects.get(app)).spec.valuesFrom[0].name);
  return { namespace, app, fleet, snapshot, push: (message) => fleet.push(values(message)) };
}

async function expectHistory(app, ...messages) {
  await flux.reconcile(app);
  await flux.expectSettled(app, messages.length, { message: messages.at(-1) });
  expect((await flux.revisions(app)).map(({ values }) => values.message)).toEqual(messages);
}

test('an install after an uninstall changes no values, with or without the old snapshots', async () => {
  const releases = await Promise.all([holding(), holding()]);
  const deleted = await releases[0].snapshot();
  const meanwhile = async () => {
    for (const { app, fleet } of releases) {
      await flux.reconcile(fleet);
      await eventually(async () => expect(await flux.deployed(app)).toMatchObject({ message: 'two' }));
    }
    await flux.objects.remove(deleted);
  };
  await whileUninstalled(flux.plane, chart, meanwhile, FLAGS);

  for (const { app, snapshot, push } of releases) {
    await eventually(async () => expect((await snapshot()).metadata.name).not.toBe('values'));
    await push('three');
    await expectHistory(app, 'one', 'two');
  }
});

test('Flux stops at the lost snapshot of an optional entry, and goes on when that is made again', async () => {
  const { app, fleet, snapshot, push } = await holding();
  await flux.expectNoDrift(fleet);
  await flux.objects.remove(await snapshot());
  await flux.objects.patch(app, { metadata: { annotations: { 'reconcile.fluxcd.io/requestedAt': 'lost' } } });
  await flux.untilObject(app, 'reconciled', (live) => live.status.lastHandledReconcileAt === 'lost');
  expect(await flux.deployed(app)).toMatchObject({ message: 'one' });
  expect(flux.condition(await flux.objects.get(app), 'Ready').reason).toBe('ValuesError');

  await push('one');
  await expectHistory(app, 'one');
});

test('a restored release runs on as it did', async () => {
  const { namespace, app, fleet } = await holding();
  const backup = await backUp(flux.plane, app);
  await backup.wipe();
  await flux.objects.remove(helmChart(namespace, `${namespace}-app`));
  await backup.restore('sources', 'snapshots', 'release');
  await flux.ready(app);
  await flux.reconcile(fleet);
  expect(new Set((await flux.revisions(app)).map(({ values }) => values.message))).toEqual(new Set(['one']));
  await flux.expectNoDrift(fleet);
});
