import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { chartFiles, controller, startFlux } from '../support/flux.js';
import { CLI } from '../support/fluxgate.js';
import { failingUpgrades } from '../support/gate.js';
import { annotation, configMap, helmRelease, imagePolicy, kustomization } from '../support/objects.js';
import { PIN } from '../support/pinned.js';
import { freePort, mustRun, startProcess, until } from '../support/processes.js';
import { program } from '../support/programs.js';
import { installFluxgate } from '../support/webhooks.js';

const NOTIFICATION = 'notification.toolkit.fluxcd.io/v1beta3';

let flux, server, provider, notifications, eventsPort;
/** What the generic Providers were sent, each with the Provider's name. */
const received = [];

/** It forgets what it has had, so a restart shows what fluxgate itself repeats. */
async function restartNotificationController() {
  await notifications?.stop();
  const flags = [`--events-addr=127.0.0.1:${eventsPort}`, `--receiverAddr=127.0.0.1:${await freePort()}`];
  const env = { ...flux.plane.env, RUNTIME_NAMESPACE: 'default' };
  notifications = startProcess(
    controller('notification-controller'),
    [...flags, '--metrics-addr=0', '--health-addr=0'],
    { env },
  );
  await notifications.waitFor('started', () => notifications.output().includes('Starting workers'));
}

beforeAll(async () => {
  const crds = parseAllDocuments(
    await mustRun(program('flux'), ['install', '--export', '--components-extra=image-reflector-controller']),
  )
    .map((document) => document.toJS())
    .filter((object) => object?.kind === 'CustomResourceDefinition');
  flux = await startFlux({ crds });
  provider = createServer(async (request, response) => {
    received.push({ ...(await json(request)), provider: request.url.slice(1) });
    response.end();
  }).listen(0, '127.0.0.1');
  await once(provider, 'listening');
  eventsPort = await freePort();
  await restartNotificationController();
  server = await installFluxgate(flux.plane, ['--events-addr', `http://127.0.0.1:${eventsPort}/`, '--resync', '1s']);
});
afterAll(async () => {
  await server?.stop();
  await notifications?.stop();
  provider?.close();
  await flux?.stop();
});

/** A namespace with two Alerts on its releases and Kustomizations: `info` for everything, and `error`. */
async function team() {
  const namespace = await flux.plane.namespace();
  for (const name of ['info', 'error']) {
    const apply = (kind, spec) =>
      flux.objects.apply({ apiVersion: NOTIFICATION, kind, metadata: { namespace, name }, spec });
    await apply('Provider', { type: 'generic', address: `http://127.0.0.1:${provider.address().port}/${name}` });
    const eventSources = ['HelmRelease', 'Kustomization'].map((kind) => ({ kind, name: '*' }));
    await apply('Alert', { providerRef: { name }, eventSeverity: name, eventSources });
  }
  const all = (reason, name = 'info') =>
    received.filter(
      (one) => one.involvedObject.namespace === namespace && one.reason === reason && one.provider === name,
    );
  const next = (reason, name, count = 1) => until(`${reason} at ${name}`, () => all(reason, name)[count - 1]);
  const fluxgate = (...args) => mustRun(process.execPath, [CLI, ...args, '-n', namespace], { env: flux.plane.env });
  return {
    namespace,
    all,
    next,
    fluxgate,
    explain: async () => JSON.parse(await fluxgate('explain', 'app', '-ojson')),
  };
}

test('an included commit is named in the alert and in explain, and one that is given up is an error while Flux says Ready', async () => {
  const { namespace, all, next, fluxgate, explain } = await team();
  const fail = await failingUpgrades(flux.plane, namespace);
  const values = await flux.repository(namespace, 'values', { greeting: 'one' });
  await flux.repository(namespace, 'extra', { unused: 'a' });
  const include = [
    { repository: { name: 'extra' }, toPath: 'extra' },
    { repository: { name: 'values' }, toPath: 'app/shared' },
  ];
  await flux.repository(namespace, 'charts', chartFiles(), { include });
  const release = helmRelease(namespace, 'app', { upgrade: { remediation: { remediateLastFailure: true } } });
  await flux.objects.apply(release);
  await flux.ready(release);
  await flux.untilObject(release, 'stamped', (live) => annotation(live, 'fluxgate.dev/include-digest'));

  const commits = [];
  for (const greeting of ['two', 'three']) {
    commits.push((await values.push({ greeting })).status.artifact.revision);
    const alert = await next('UpgradeRequested', 'info', commits.length);
    expect(alert).toMatchObject({ severity: 'info', reportingController: 'fluxgate', involvedObject: { name: 'app' } });
    expect(alert.message).toContain(`: GitRepository values at ${commits.at(-1)}`);
    await flux.expectSettled(release, commits.length + 1, { greeting });
  }
  const { state, upgrades } = await explain();
  expect(state).toBe('current');
  expect(upgrades.slice(0, 2)).toMatchObject([
    { revision: 3, reasons: [expect.stringContaining(commits[1])] },
    { revision: 2, reasons: [expect.stringContaining(commits[0])] },
  ]);
  expect(all('UpgradeRequested', 'error')).toEqual([]);

  fail('app', 10);
  const { revision } = (await values.push({ greeting: 'four' })).status.artifact;
  expect(await next('UpgradeGivenUp', 'error')).toMatchObject({ severity: 'error' });
  await flux.reconcile(release);
  const { releases } = JSON.parse(await fluxgate('status', '-ojson'));
  expect(releases).toMatchObject([{ state: 'failing', reason: expect.stringContaining(revision) }]);

  const rollbacks = (await explain()).upgrades.filter(({ reasons }) => reasons.includes('Flux rolled back'));
  expect(rollbacks).toMatchObject([{ revision: 5 }]);

  fail('app', 0);
  const [command] = (await explain()).next;
  await mustRun(program('flux'), command.split(' ').slice(1), { env: flux.plane.env });
  await until('the release to be current', async () => (await explain()).state === 'current');
  expect(await flux.deployed(release)).toMatchObject({ greeting: 'four' });
});

test('held values and findings are sent once and without values, whoever leads and however long the receiver is away', async () => {
  const { namespace, all, next } = await team();
  const setValues = (message) =>
    flux.objects.apply(configMap(namespace, 'values', { 'values.yaml': `message: ${message}` }));
  const misspelt = (name) => kustomization(namespace, name, { suspend: true }, { 'fluxgate.dev/pause-image': 'true' });
  await setValues('first-value');
  await flux.repository(namespace, 'charts', chartFiles());
  const release = helmRelease(namespace, 'app', { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] }, PIN);
  await flux.objects.apply(release);
  await flux.ready(release);
  await setValues('second-value');
  await flux.objects.apply(misspelt('old'));
  expect((await next('ValuesHeldBack')).message).toContain('ConfigMap values');
  expect((await next('PolicyFinding', 'error')).message).toContain('write fluxgate.dev/pause-images');

  // As an hour later, when the Events have expired.
  await server.pause();
  await notifications.stop();
  await flux.plane.api('DELETE', `/api/v1/namespaces/${namespace}/events`);
  await flux.objects.apply(misspelt('in-the-outage'));
  await server.restart();
  await server.passes();
  await until('a failed attempt', () => server.metric('fluxgate_alerts_total{result="failed"}'));
  await flux.objects.patch(release, { spec: { postRenderers: [] } });
  expect(await flux.objects.annotationOf(release, 'fluxgate.dev/post-renderers-digest')).toBeDefined();

  await restartNotificationController();
  // Alerts go out in order, and this one was the last.
  await next('UpgradeRequested');
  await next('PolicyFinding', 'info', 2);
  expect(all('PolicyFinding').map(({ involvedObject }) => involvedObject.name)).toEqual(['old', 'in-the-outage']);
  expect(all('ValuesHeldBack')).toHaveLength(1);
  expect(JSON.stringify(received)).not.toMatch(/first-value|second-value/);
});

test('images in an incident: a committed tag is told, a pause holds, and taking over rolls back', async () => {
  const { namespace, all, next, fluxgate } = await team();
  const policy = imagePolicy(namespace, 'app');
  const publish = (tag) => flux.objects.setStatus(policy, { latestRef: { name: 'app', tag } });
  await flux.objects.apply(policy);
  await publish('good');
  await flux.repository(namespace, 'charts', chartFiles());
  const automated = { 'path.fluxgate.dev/a': '$.spec.values.message', 'policy.fluxgate.dev/a': `${namespace}:app:tag` };
  const release = (message, annotations = automated) =>
    helmRelease(namespace, 'app', { values: { message } }, annotations);
  const fleet = await flux.fleet(namespace, { 'app.yaml': release('ancient') });
  await flux.ready(release());
  await publish('bad');
  expect((await next('ImageUpdated')).message).toContain('from good to bad');

  await fleet.push({ 'app.yaml': release('good') });
  expect((await next('ImageValueIgnored', 'error')).message).toContain(
    'remove the annotations path.fluxgate.dev/a and',
  );
  await flux.expectNoDrift(fleet);
  expect(all('ImageValueIgnored')).toHaveLength(1);

  const pause = ['--field-manager=flux-client-side-apply', 'fluxgate.dev/pause-images=true'];
  await flux.plane.kubectl(['annotate', 'helmrelease', '-n', namespace, 'app', ...pause]);
  await publish('worse');
  await flux.reconcile(fleet);
  await server.passes();
  await flux.expectSettled(release(), 2, { message: 'bad' });
  expect(await fluxgate('explain', 'app')).toMatch(/images are paused.*"bad", and follows \S+, which gives "worse"/s);

  expect(await fluxgate('explain', 'ks/fleet')).toMatch(/: current\nmain@\S+ is applied\n└─ Made from\n.*\n$/);

  await fleet.push({ 'app.yaml': release('good', {}) });
  await flux.expectSettled(release(), 3, { message: 'good' });
});
