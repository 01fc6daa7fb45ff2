import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { installChart, NAMESPACE } from '../support/installation.js';
import { configMap, helmRelease, imagePolicy, kustomization, noteRenderers, objectsIn } from '../support/objects.js';
import { playedFlux } from '../support/played-flux.js';
import { until } from '../support/processes.js';

// A stand-in for the notification-controller takes the alerts; test/flux has the real one.

const FLAGS = ['--resync', '1s', '--lease-duration', '5s'];

let plane, installation, objects, flux, receiver, namespace, leader;
let status = 202;
const refused = [];
const taken = [];

beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  flux = playedFlux(plane);
  receiver = createServer(async (request, response) => {
    const alert = await json(request);
    (status === 202 ? taken : refused).push(alert);
    response.writeHead(status).end();
  }).listen(0, '127.0.0.1');
  await once(receiver, 'listening');
  installation = await installChart(plane);
  await installation.helm({
    events: { address: `http://127.0.0.1:${receiver.address().port}/` },
    policy: { pinValues: { secrets: true } },
  });
});
afterAll(async () => {
  await installation?.stop();
  receiver?.close();
  await plane?.stop();
});

async function lead() {
  leader = await installation.startReplica(FLAGS);
  await leader.passes();
}
beforeEach(async () => {
  status = 202;
  namespace = await plane.namespace();
  await lead();
});
afterEach(async () => {
  await installation.stopReplicas();
  expect(installation.forbidden()).toEqual([]);
});

const alertsOf = (reason, list = taken) =>
  list.filter((alert) => alert.involvedObject.namespace === namespace && alert.reason === reason);
const untilAlerts = (reason, count) => until(`${count} ${reason}`, () => alertsOf(reason).length >= count, 30_000);
const untilEvents = (object, reason, count) =>
  until(`${count} ${reason} Events`, async () => (await objects.eventsOf(object, reason)).length >= count);
const record = async () => JSON.stringify((await objects.get(configMap(NAMESPACE, 'fluxgate-alerts'))).data);

const misspelt = (name) => kustomization(namespace, name, { suspend: true }, { 'fluxgate.dev/pause-image': 'true' });
const mended = (name) => kustomization(namespace, name, { suspend: true });

/** Alerts go out in order, so all that the leader has found by now have arrived. */
async function untilAllSent() {
  await leader.passes();
  const marker = kustomization(await plane.namespace(), 'marker', {}, { 'fluxgate.dev/pause-image': 'true' });
  await objects.apply(marker);
  await until('the marker', () => taken.some((alert) => alert.involvedObject.namespace === marker.metadata.namespace));
}

async function automatedRelease() {
  const policy = await objects.apply(imagePolicy(namespace, 'app'));
  const publish = (tag) => objects.setStatus(policy, { latestRef: { name: 'app', tag } });
  await publish('1');
  const automated = { 'path.fluxgate.dev/a': '$.spec.values.tag', 'policy.fluxgate.dev/a': `${namespace}:app:tag` };
  const commit = (tag) => objects.apply(helmRelease(namespace, 'app', { values: { tag } }, automated));
  return { release: await commit('git'), publish, commit };
}

/** A post-renderer edit whose only attempt fails. */
async function giveUpUpgrade() {
  const edit = (note) => objects.apply(helmRelease(namespace, 'failing', { postRenderers: noteRenderers(note) }));
  const { status: deployed } = await flux.release(await edit('one'), 1);
  const release = await edit('two');
  await flux.release(release, 2, { history: [{ ...deployed.history[0], version: 2, status: 'failed' }] });
  await untilEvents(release, 'UpgradeGivenUp', 1);
}

test.each(['SIGINT', 'SIGKILL'])(
  'decisions that the receiver refused outlast a leader that gets %s',
  async (signal) => {
    status = 503;
    const { release, publish, commit } = await automatedRelease();
    await publish('2');
    await untilEvents(release, 'ImageUpdated', 1);
    await publish('3');
    await untilEvents(release, 'ImageUpdated', 2);
    await commit('committed');
    await giveUpUpgrade();
    // The release holds only its last update.
    if (signal === 'SIGKILL') await until('the record', async () => (await record()).includes('from 1 to 2'));
    await installation.stopReplica(leader, signal);
    expect(alertsOf('ImageUpdated', refused)).not.toEqual([]);

    status = 202;
    await lead();
    await untilAllSent();
    expect(alertsOf('ImageUpdated').map(({ message }) => message.split('changed ')[1])).toEqual([
      'from 1 to 2',
      'from 2 to 3',
    ]);
    expect(alertsOf('ImageValueIgnored')).toHaveLength(1);
    expect(alertsOf('UpgradeGivenUp')).toHaveLength(1);

    const count = taken.length;
    await installation.stopReplicas();
    await lead();
    await untilAllSent();
    expect(taken.slice(count).filter(({ involvedObject }) => involvedObject.name !== 'marker')).toEqual([]);
  },
);

test('a decision that is made while nobody leads is sent by the next leader', async () => {
  const { commit } = await automatedRelease();
  await untilAllSent();
  await installation.stopReplicas();
  const lease = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases/fluxgate`;
  await plane.api('PATCH', lease, { spec: { holderIdentity: 'another', leaseDurationSeconds: 3600 } });
  const follower = await installation.startReplica(['--lease-duration', '1h']);
  await until('the decision', async () => JSON.stringify(await commit('committed')).includes('ImageValueIgnored'));
  expect(await follower.metric('fluxgate_leader')).toBe(0);
  await installation.stopReplicas();

  await plane.api('DELETE', lease);
  await lead();
  await untilAlerts('ImageValueIgnored', 1);
});

test('without a record, what still needs a person is sent, and no decision that is past', async () => {
  const { release, publish } = await automatedRelease();
  await publish('2');
  await untilEvents(release, 'ImageUpdated', 1);
  await giveUpUpgrade();
  await untilAllSent();
  await installation.stopReplicas();
  await objects.remove(configMap(NAMESPACE, 'fluxgate-alerts'));
  for (let term = 0; term < 2; term += 1) {
    await installation.stopReplicas();
    await lead();
    await untilAllSent();
  }
  expect([alertsOf('UpgradeGivenUp').length, alertsOf('ImageUpdated').length]).toEqual([2, 1]);
});

test('a finding that is mended and comes back is told again, whoever leads', async () => {
  const object = await objects.apply(misspelt('app'));
  await untilAlerts('PolicyFinding', 1);
  await objects.apply(mended('app'));
  await objects.apply(misspelt('app'));
  await untilAlerts('PolicyFinding', 2);
  await untilEvents(object, 'PolicyFinding', 2);

  await installation.stopReplicas();
  await objects.apply(mended('app'));
  await lead();
  await objects.apply(misspelt('app'));
  await untilAlerts('PolicyFinding', 3);
  await untilEvents(object, 'PolicyFinding', 3);

  await installation.stopReplicas();
  await lead();
  await untilAllSent();
  expect(await objects.eventsOf(object, 'PolicyFinding')).toHaveLength(3);
  // The notification-controller drops an alert whose token it has had in the last minutes.
  expect(new Set(alertsOf('PolicyFinding').map(({ metadata }) => JSON.stringify(metadata))).size).toBe(3);
  expect(alertsOf('PolicyFinding')).toHaveLength(3);
});

test('a finding that is mended in one outage and comes back in the next is sent again', async () => {
  const object = await objects.apply(misspelt('app'));
  await untilAlerts('PolicyFinding', 1);
  await untilEvents(object, 'PolicyFinding', 1);
  const [{ metadata }] = await objects.eventsOf(object, 'PolicyFinding');
  const id = metadata.name.split('.').at(-1);
  await until('the record to hold it', async () => (await record()).includes(id));
  await installation.stopReplicas();
  await objects.apply(mended('app'));
  await lead();
  await until('the record to lack it', async () => !(await record()).includes(id));
  await installation.stopReplicas();
  await objects.apply(misspelt('app'));
  await lead();
  await untilAlerts('PolicyFinding', 2);
  await untilEvents(object, 'PolicyFinding', 2);
});

test.each([
  ['Secret', 'third'],
  ['ConfigMap', 'second'],
])('a held change to a %s is told again after one that was undone', async (kind, next) => {
  const set = (password) => {
    const text = `password: ${password}`;
    return objects.apply({
      ...configMap(namespace, 'values', { 'values.yaml': kind === 'Secret' ? btoa(text) : text }),
      kind,
    });
  };
  const held = () => leader.metric(`fluxgate_values_held_back{namespace="${namespace}"}`);
  await set('first');
  const spec = { valuesFrom: [{ kind, name: 'values' }] };
  const release = await objects.apply(helmRelease(namespace, 'app', spec, { 'fluxgate.dev/pin-values': 'true' }));
  await set('second');
  await untilAlerts('ValuesHeldBack', 1);
  await until('the values to be held', held);
  await set('first');
  await until('nothing to be held', async () => (await held()) === 0);
  await set(next);
  await untilAlerts('ValuesHeldBack', 2);
  await untilEvents(release, 'ValuesHeldBack', 2);
});
