import { X509Certificate } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { postRenderersDigest } from '../../src/flux/post-renderers.js';
import { startControlPlane } from '../support/control-plane.js';
import { call } from '../support/https.js';
import { installChart, NAMESPACE } from '../support/installation.js';
import { annotation, helmRelease, noteRenderers, objectsIn } from '../support/objects.js';
import { FORCE, INCLUDE_DIGEST, playedFlux } from '../support/played-flux.js';
import { eventually, until } from '../support/processes.js';

const DIGEST = 'fluxgate.dev/post-renderers-digest';
const CA_SECRET = `/api/v1/namespaces/${NAMESPACE}/secrets/fluxgate-ca`;
const WRITES = 2000;

let plane, objects, flux, chart;
// An API server that is starting forbids everything until it has read its roles.
let restart = { from: 0, to: 0 };
beforeAll(async () => {
  plane = await startControlPlane();
  [objects, flux] = [objectsIn(plane), playedFlux(plane)];
  chart = await installChart(plane);
});
afterEach(async () => {
  await chart.stopReplicas();
  expect(chart.forbidden().filter(({ time }) => time < restart.from || time > restart.to)).toEqual([]);
});
afterAll(async () => {
  await chart?.stop();
  await plane?.stop();
});

const release = (name, note) => helmRelease('default', name, { postRenderers: noteRenderers(note) });
const untilStamping = () =>
  until('stamps', async () => annotation(await objects.apply(release('probe', 'a'), '&dryRun=All'), DIGEST));

async function startTwo(...flags) {
  const replicas = await Promise.all([chart.startReplica(flags), chart.startReplica(flags)]);
  await untilStamping();
  return replicas;
}

describe('writes that fail closed lose nothing', () => {
  beforeAll(() => chart.helm({ webhook: { failurePolicy: 'Fail' } }));

  /** Writes without pause for as long as the disruption takes, and at least WRITES times. */
  async function expectNoLoss(disruption) {
    const lost = [];
    let [count, done] = [0, false];
    const writer = async (name) => {
      while (!done || count < WRITES) {
        const object = release(name, `n${count++}`);
        const stored = await objects.apply(object).catch((error) => void lost.push(error.message));
        if (stored && annotation(stored, DIGEST) !== postRenderersDigest(object)) lost.push('not stamped');
      }
    };
    await Promise.all([...['a', 'b', 'c'].map(writer), disruption().finally(() => (done = true))]);
    expect(lost).toEqual([]);
  }

  const issued = (replica) => replica.logs().filter(({ msg }) => msg === 'serving a new certificate').length;
  const currentCa = async () => (await plane.api('GET', CA_SECRET)).data['ca.crt'];

  /** An open connection outlives its certificate, so only new ones show a gap in trust. */
  async function expectTrustedThroughout(replicas, disruption) {
    let done = false;
    const handshakes = async () => {
      while (!done) {
        const { webhooks } = await plane.api(
          'GET',
          '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/fluxgate',
        );
        const options = {
          ca: atob(webhooks[0].clientConfig.caBundle),
          servername: `fluxgate.${NAMESPACE}.svc`,
          agent: false,
        };
        for (const { url } of replicas) expect((await call(`${url}/validate`, options)).status).toBe(405);
        await sleep(100);
      }
    };
    await expectNoLoss(() => Promise.all([handshakes(), disruption().finally(() => (done = true))]));
  }

  test('in a rolling restart', async () => {
    const replicas = await startTwo();
    await expectNoLoss(async () => {
      for (const old of replicas) {
        await chart.startReplica();
        const exited = old.process.stop('SIGTERM');
        await until('not ready', async () => (await old.health('/readyz')).status === 503);
        await sleep(500);
        chart.endpoints.delete(old);
        expect(await exited).toBe(0);
      }
    });
  });

  test('in a renewal of the leaves', async () => {
    const replicas = await startTwo('--leaf-lifetime', '12s');
    await expectTrustedThroughout(replicas, () =>
      until('renewals', () => replicas.every((replica) => issued(replica) >= 4)),
    );
  });

  test('in a rotation of the CA', async () => {
    // A longer lifetime makes the stored CA due at once.
    await startTwo().then(chart.stopReplicas);
    const before = await currentCa();
    const replicas = await startTwo('--ca-lifetime', '3000d', '--ca-overlap', '10s');
    expect(await currentCa()).toBe(before);
    await expectTrustedThroughout(replicas, async () => {
      await until('the new CA', async () => (await currentCa()) !== before);
      await until('the old CA to go', async () => Object.keys((await plane.api('GET', CA_SECRET)).data).length === 2);
      await sleep(2000);
    });
    expect(replicas.map(issued)).toEqual([2, 2]);
    const expiry = Date.parse(new X509Certificate(atob(await currentCa())).validTo) / 1000;
    expect(await replicas[0].metric('fluxgate_certificate_expiry_timestamp_seconds{certificate="ca"}')).toBe(expiry);
  });

  test('when the CA Secret is deleted', async () => {
    const replicas = await startTwo('--ca-overlap', '10s');
    await expectTrustedThroughout(replicas, async () => {
      await plane.api('DELETE', CA_SECRET);
      await until('new leaves', () => replicas.every((replica) => issued(replica) === 2));
      await until('the old CA to go', async () => Object.keys((await plane.api('GET', CA_SECRET)).data).length === 2);
    });
  });
});

describe('every stamp comes right', () => {
  beforeAll(() => chart.helm());
  const FAST = ['--lease-duration', '4s'];

  async function expectRecovery(disrupt, recover = async () => {}) {
    const [changed, unchanged] = [await flux.chain(await plane.namespace()), await flux.chain(await plane.namespace())];
    const baseline = annotation(await flux.untilMoved(changed.release, INCLUDE_DIGEST), INCLUDE_DIGEST);
    await flux.untilMoved(unchanged.release, INCLUDE_DIGEST);
    const edited = helmRelease(changed.namespace, 'edited', {
      chart: undefined,
      chartRef: { kind: 'OCIRepository', name: 'a' },
      postRenderers: noteRenderers('one'),
    });
    await flux.release(await objects.apply(edited), 1, { observedPostRenderersDigest: postRenderersDigest(edited) });
    const bystanders = [unchanged.charts, unchanged.chart, unchanged.release];
    const before = await Promise.all(bystanders.map(objects.get));

    await disrupt();
    await flux.fetch(changed.values, 'second');
    const stored = await objects.patch(edited, { spec: { postRenderers: noteRenderers('two') } });
    await flux.release(edited, 1);
    await recover();

    await flux.untilMoved(changed.charts, INCLUDE_DIGEST, baseline);
    await flux.fetch(changed.charts, 'first');
    await flux.untilMoved(changed.chart, INCLUDE_DIGEST, baseline);
    await flux.build(changed.chart);
    await flux.untilMoved(changed.release, FORCE);
    expect(annotation(await flux.untilMoved(edited, FORCE, annotation(stored, FORCE)), DIGEST)).toBe(
      postRenderersDigest(stored),
    );
    expect(await Promise.all(bystanders.map(objects.get))).toEqual(before);
  }

  const leaders = async (replicas) => Promise.all(replicas.map((replica) => replica.metric('fluxgate_leader ')));

  test('after kill -9 of the leader', async () => {
    const replicas = await startTwo(...FAST);
    await eventually(async () => expect((await leaders(replicas)).toSorted()).toEqual([0, 1]));
    await expectRecovery(async () => chart.stopReplica(replicas[(await leaders(replicas)).indexOf(1)], 'SIGKILL'));
  });

  test('after a restart of the API server', async () => {
    await startTwo();
    await expectRecovery(async () => {
      const from = Date.now();
      await plane.restartApiServer();
      // A replica logs a refusal a moment after it was made.
      restart = { from, to: Date.now() + 2000 };
    });
  });

  test('after an outage', async () => {
    await startTwo(...FAST);
    await expectRecovery(chart.stopReplicas, startTwo);
  });

  test('and a leader that is stopped releases the Lease', async () => {
    const replica = await chart.startReplica(['--shutdown-delay', '0s']);
    const holder = async () =>
      (await plane.api('GET', `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases/fluxgate`)).spec
        .holderIdentity;
    await eventually(async () => expect(await leaders([replica])).toEqual([1]));
    expect(await holder()).toBeDefined();
    expect(await replica.process.stop('SIGTERM')).toBe(0);
    expect(await holder()).toBeUndefined();
  });
});
