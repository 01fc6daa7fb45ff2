import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';
import { installChart, NAMESPACE } from '../support/installation.js';
import { annotation, configMap, helmRelease, noteRenderers, objectsIn } from '../support/objects.js';
import { eventually, freePort, mustRun } from '../support/processes.js';
import { writeFiles } from '../support/registry.js';
import { buildahIn } from './support/buildah.js';

const ACCOUNT = '/run/secrets/kubernetes.io/serviceaccount';
const buildah = buildahIn(inject('store'));
const started = [];
let plane, objects, chart, spec, container, podOptions, pod, healthPort, writableBefore;

/** With the Deployment's arguments in place of the image's command, as a kubelet does it. */
async function startPod(moreArgs, through) {
  const running = container.start(podOptions, [...container.config.Entrypoint, ...spec.args, ...moreArgs], through);
  started.push(running);
  await running.waitFor('listening', () => running.output().includes('"listening"'));
  return running;
}

async function probe(name) {
  const { path, port } = spec[name].httpGet;
  expect(port).toBe('metrics');
  return (await fetch(`http://127.0.0.1:${healthPort}${path}`)).status;
}

/** All that the image's user could change, with its time. A folder's time also tells of a file that came and went. */
function writable() {
  const theirs = ['(', '-uid', '1000', '-o', '-gid', '1000', '-o', '-perm', '-o+w', ')', '!', '-type', 'l'];
  return mustRun('find', [container.root, ...theirs, '-printf', '%P %T@\n']);
}

beforeAll(async () => {
  plane = await startControlPlane();
  objects = objectsIn(plane);
  chart = await installChart(plane);
  container = await buildah.containerOf('localhost/fluxgate');
  [spec] = (await chart.pod()).spec.containers;

  const { data } = await plane.api('GET', `/api/v1/namespaces/${NAMESPACE}/configmaps/fluxgate`);
  const token = await plane.serviceAccountToken(NAMESPACE, (await chart.pod()).spec.serviceAccountName);
  const [account, policy] = [join(plane.dir, 'account'), join(plane.dir, 'policy')];
  writeFiles(account, { token, namespace: NAMESPACE, 'ca.crt': plane.authority.cert });
  writeFiles(policy, data);
  podOptions = [
    `--cap-drop=${spec.securityContext.capabilities.drop}`,
    `--volume=${account}:${ACCOUNT}:ro`,
    `--volume=${policy}:${spec.volumeMounts.find(({ name }) => name === 'policy').mountPath}:ro`,
    '--env=KUBERNETES_SERVICE_HOST=127.0.0.1',
    `--env=KUBERNETES_SERVICE_PORT=${plane.port}`,
  ];
  writableBefore = await writable();

  // The container shares this machine's network, so it is kept to loopback and to free ports.
  const port = await freePort();
  healthPort = await freePort();
  pod = await startPod(['--host=127.0.0.1', `--port=${port}`, `--health-port=${healthPort}`]);
  chart.endpoints.add({ port });
});

afterAll(async () => {
  for (const running of started) await running.stop();
  await chart?.stop();
  await plane?.stop();
});

test('it runs as user 1000, without capabilities, and holds no build tools', () => {
  expect(container.config.User).toBe('1000:1000');
  const status = readFileSync(`/proc/${pod.innermostPid()}/status`, 'utf8');
  expect(status).toMatch(/^Uid:(\t1000){4}$/m);
  expect(status).toMatch(/^CapEff:\t0+$/m);
  expect(readdirSync(join(container.root, 'app/node_modules'))).not.toContain('typescript');
});

test("the chart's probes pass", async () => {
  expect(await probe('startupProbe')).toBe(200);
  expect(await probe('livenessProbe')).toBe(200);
  await eventually(async () => expect(await probe('readinessProbe')).toBe(200));
});

test("a write is stamped through the chart's webhooks", async () => {
  const release = helmRelease('default', 'stamped', { postRenderers: noteRenderers('a') });
  // The webhooks fail open until the API server has the pod's CA and token.
  await eventually(async () => {
    const tried = await plane.kubectl(['create', '--dry-run=server', '-o', 'json', '-f', '-'], release);
    expect(annotation(JSON.parse(tried), 'fluxgate.dev/post-renderers-digest')).toMatch(/^sha256:/);
  });
  expect(annotation(await objects.apply(release), 'fluxgate.dev/post-renderers-digest')).toMatch(/^sha256:/);
});

test('its service account takes a snapshot of values', async () => {
  await objects.apply(configMap('default', 'values', { 'values.yaml': 'a: 1' }));
  const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
  const release = helmRelease('default', 'pinned', { valuesFrom }, { 'fluxgate.dev/pin-values': 'true' });
  await eventually(async () => {
    const [{ name }] = (await objects.apply(release)).spec.valuesFrom;
    expect(name).not.toBe('values');
    expect((await objects.get(configMap('default', name))).data).toEqual({ 'values.yaml': 'a: 1' });
  });
});

test("a write is refused through the chart's webhooks", async () => {
  const patch = { target: { kind: 'Deployment' }, patch: '- { op: replace, path: spec.replicas, value: 3 }' };
  const release = helmRelease('default', 'refused', { postRenderers: [{ kustomize: { patches: [patch] } }] });
  const create = (...flags) => plane.tryKubectl(['create', ...flags, '-f', '-'], release);
  const refusal = { status: 1, stderr: expect.stringContaining('(patch-pointer)') };
  await eventually(async () => expect(await create('--dry-run=server')).toMatchObject(refusal));
  expect(await create()).toMatchObject(refusal);
});

test('on SIGTERM it turns unready, gives up the Lease and exits with 0', async () => {
  const lease = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases/fluxgate`;
  const holder = async () => (await plane.api('GET', lease)).spec.holderIdentity;
  await eventually(async () => expect(await holder()).toBeTruthy());
  // No shell stands between the kubelet and Node.
  expect(container.config.Entrypoint[0]).toBe('node');
  const exited = pod.stop('SIGTERM');
  await eventually(async () => expect(await probe('readinessProbe')).toBe(503));
  expect(await exited).toBe(0);
  expect(await holder()).toBeFalsy();
  expect(pod.output()).not.toMatch(/forbidden/i);
});

test("in a network of its own, it listens on every address at the chart's ports", async () => {
  const alone = await startPod([], ['unshare', '--net']);
  const net = `/proc/${alone.innermostPid()}/net`;
  const tables = readdirSync(net).filter((name) => /^tcp6?$/.test(name));
  const sockets = tables.map((name) => readFileSync(join(net, name), 'utf8')).join('');
  const ports = [...sockets.matchAll(/: 0+:(\w{4}) 0+:0000 0A /g)].map(([, hex]) => parseInt(hex, 16));
  expect(ports.sort()).toEqual(spec.ports.map(({ containerPort }) => containerPort).sort());
  await alone.stop();
});

test('it has written nothing', async () => {
  expect(await writable()).toBe(writableBefore);
  // A write would have shown.
  expect(await container.run([], ['sh', '-c', 'touch /tmp/a && rm /tmp/a'])).toMatchObject({ status: 0 });
  expect(await writable()).not.toBe(writableBefore);
});
