import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { EarlierRelease } from '../support/earlier-formats.js';
import { APPS, CHART_VALUES, createSources, OWED_EDIT, POLICY, RELEASES } from '../support/earlier-manifests.js';
import { startFlux } from '../support/flux.js';
import { CLI } from '../support/fluxgate.js';
import { installChart } from '../support/installation.js';
import { annotation } from '../support/objects.js';
import { mustRun, until } from '../support/processes.js';

const DEPLOYED = {
  plain: { message: 'default' },
  included: { greeting: 'two' },
  rendered: { note: 'one' },
  owed: { note: 'one' },
  automated: { message: '2' },
  pinned: { message: 'taken' },
  held: { message: 'taken' },
  orphaned: { message: 'taken' },
  secret: { message: 'taken' },
};
const RUNNING = Object.values(RELEASES).filter((release) => release !== RELEASES.owed);

// The tests are steps, and run in order.
describe.each([
  // It had no record of alerts, so what still stands is sent.
  ['82f09fb', ['held ValuesHeldBack', 'misspelt PolicyFinding', 'orphaned ValuesHeldBack']],
  ['d1906e9', []],
])('taking over what %s stored', (commit, untold) => {
  let flux, installation, receiver, repositories, authority, leader, revisionsBefore;
  const alerts = [];

  async function ofEachRelease(read) {
    const entries = Object.entries(RELEASES).map(async ([name, release]) => [name, await read(release)]);
    return Object.fromEntries(await Promise.all(entries));
  }
  const revisions = () => ofEachRelease(async (release) => (await flux.history(release)).length);

  async function expectNoRevision() {
    // Long enough for an unused snapshot to be collected.
    await leader.passes(3);
    await Promise.all(RUNNING.map(flux.reconcile));
    expect(await revisions()).toEqual(revisionsBefore);
    expect(await ofEachRelease(flux.deployed)).toMatchObject(DEPLOYED);
  }

  beforeAll(async () => {
    flux = await startFlux();
    receiver = createServer(async (request, response) => {
      const { involvedObject, reason } = await json(request);
      alerts.push(`${involvedObject.name} ${reason}`);
      response.writeHead(202).end();
    }).listen(0, '127.0.0.1');
    await once(receiver, 'listening');

    const earlier = new EarlierRelease(flux, commit);
    repositories = await createSources(flux);
    await earlier.storeApps(repositories);
    revisionsBefore = await revisions();

    const events = { address: `http://127.0.0.1:${receiver.address().port}/` };
    installation = await installChart(flux.plane, { ...CHART_VALUES, events });
    authority = await earlier.storeOwn();
    leader = await installation.startReplica(['--resync', '1s', '--snapshot-grace', '1s']);
    const isSeen = (live) => annotation(live, 'fluxgate.dev/post-render-strategy');
    for (const release of RUNNING) await flux.untilObject(release, 'seen', isSeen);
  });
  afterAll(async () => {
    await installation?.stop();
    receiver?.close();
    await flux?.stop();
  });

  test('makes no Helm revision', expectNoRevision);

  test('keeps the CA, which the API server trusts', async () => {
    expect(await flux.objects.get(authority)).toEqual(authority);
    const path = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/fluxgate';
    for (const { clientConfig } of (await flux.plane.api('GET', path)).webhooks) {
      expect(clientConfig.caBundle).toBe(authority.data['ca.crt']);
    }
  });

  test("makes none for Git's next apply either", async () => {
    for (const release of [...RUNNING, OWED_EDIT]) await flux.objects.apply(release);
    await expectNoRevision();
    const args = [CLI, 'status', '-n', APPS, '-ojson'];
    const { releases } = JSON.parse(await mustRun(process.execPath, args, { env: flux.plane.env }));
    const others = releases.filter(({ state }) => state !== 'current').map(({ name, state }) => [name, state]);
    expect(Object.fromEntries(others)).toEqual({ held: 'values-held', orphaned: 'values-held', owed: 'suspended' });
  });

  test('repeats no alert', async () => {
    // Alerts go out in order, so all earlier ones arrive before this one.
    await flux.objects.setStatus(POLICY, { latestRef: { name: 'app', tag: '3' } });
    await flux.expectSettled(RELEASES.automated, revisionsBefore.automated + 1, { message: '3' });
    await until('the new update', () => alerts.includes('automated ImageUpdated'));
    expect(alerts.toSorted()).toEqual(['automated ImageUpdated', ...untold]);
  });

  test('goes on from the stamps, with one upgrade for each change', async () => {
    await repositories.values.push({ greeting: 'three' });
    await flux.objects.apply({ ...OWED_EDIT, spec: { ...OWED_EDIT.spec, suspend: false } });
    await flux.objects.patch(RELEASES.held, { metadata: { annotations: { 'fluxgate.dev/refresh-values': '1' } } });
    const changes = { included: { greeting: 'three' }, owed: { note: 'two' }, held: { message: 'held' } };
    await Promise.all(
      Object.entries(changes).map(([name, data]) =>
        flux.expectSettled(RELEASES[name], revisionsBefore[name] + 1, data),
      ),
    );
    expect(installation.forbidden()).toEqual([]);
  });
});
