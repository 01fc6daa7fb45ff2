import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { CLI } from '../support/fluxgate.js';
import { installChart, NAMESPACE } from '../support/installation.js';
import { run, until } from '../support/processes.js';

const MINUTE = 60_000;
const VALIDATING = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/fluxgate';
// The least rights that the chart grants, and a rule that the probe would break.
const VALUES = {
  policy: {
    stamps: { postRenderers: false, includes: false, pinValues: false, images: false },
    customRules: [{ id: 'no-git', kinds: ['GitRepository'], expression: 'false' }],
  },
};

let plane, chart, replica;
beforeAll(async () => {
  plane = await startControlPlane();
  chart = await installChart(plane, VALUES);
  replica = await chart.startReplica();
});
afterAll(async () => {
  await chart?.stop();
  await plane?.stop();
});

async function health() {
  const { stdout } = await run(process.execPath, [CLI, 'status', '--kubeconfig', plane.kubeconfig, '--output', 'json']);
  return JSON.parse(stdout).fluxgate;
}

const scrape = async () => (await replica.health('/metrics')).text();

async function untilReported(expected) {
  const reported = async () => {
    const text = await scrape();
    const series = [...text.matchAll(/^fluxgate_webhook_reachable\{phase="(\w+)"\} (\d)/gm)];
    return Object.fromEntries(series.map(([, phase, value]) => [phase, Number(value)]));
  };
  await expect.poll(reported, { timeout: MINUTE, interval: 500 }).toEqual(expected);
}

const untilState = (state) => until(state, async () => (await health()).state === state);

const editValidating = (fields) =>
  plane.api(
    'PATCH',
    VALIDATING,
    { webhooks: [{ name: 'validate.fluxgate.dev', ...fields }] },
    'application/strategic-merge-patch+json',
  );

test('the probe needs no Flux object, stores nothing and counts as no review', async () => {
  await untilReported({ mutate: 1, validate: 1 });
  expect((await health()).state).toBe('running');
  expect((await plane.api('GET', '/apis/source.toolkit.fluxcd.io/v1/gitrepositories')).items).toEqual([]);
  expect(await scrape()).not.toMatch(/^fluxgate_(reviews|findings)_total/m);
  expect(chart.forbidden()).toEqual([]);
});

test("the probe's right creates no other object", async () => {
  const account = `--as=system:serviceaccount:${NAMESPACE}:fluxgate`;
  const { stdout } = await plane.tryKubectl([account, 'auth', 'can-i', 'create', 'gitrepositories', '-n', NAMESPACE]);
  expect(stdout.trim()).toBe('no');
});

test('a leader behind a network that drops its calls says so, and says when they arrive again', async () => {
  const silent = createServer((socket) => socket.resume().on('error', () => undefined));
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  chart.endpoints.clear();
  chart.endpoints.add({ port: silent.address().port });
  chart.dropConnections();

  await untilReported({ mutate: 0, validate: 0 });
  await untilState('not-answering');
  expect((await health()).reason).toMatch(/API server does not reach.*no stamp moves.*no rule/);

  chart.endpoints.clear();
  chart.endpoints.add(replica);
  chart.dropConnections();
  silent.close();
  await untilReported({ mutate: 1, validate: 1 });
  await untilState('running');
}, 180_000);

test('one webhook alone can be out of reach, and a new leader does not forget that', async () => {
  await editValidating({ clientConfig: { service: { path: '/elsewhere' } } });
  await untilReported({ mutate: 1, validate: 0 });
  await untilState('not-answering');

  await chart.stopReplica(replica);
  replica = await chart.startReplica();
  await until('a leader', () => replica.metric('fluxgate_leader '));
  const { reason } = await health();
  expect(reason).toContain('no rule');
  expect(reason).not.toContain('no stamp');
}, 180_000);

test("a webhook that leaves out fluxgate's namespace is not called unreachable", async () => {
  const matchExpressions = [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: [NAMESPACE] }];
  await editValidating({ namespaceSelector: { matchExpressions }, clientConfig: { service: { path: '/validate' } } });
  await untilReported({ mutate: 1 });
  await untilState('running');
}, 180_000);
