import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { startFluxgate } from './fluxgate.js';
import { freePort, mustRun } from './processes.js';
import { program, ROOT } from './programs.js';

export const CHART = join(ROOT, 'charts/fluxgate');
export const NAMESPACE = 'fluxgate-system';

/**
 * Installs the chart with real helm, and plays the kubelet and kube-proxy: replicas run with the Deployment's
 * arguments under its ServiceAccount, behind a balancer on the Service's address, which is a loopback one here.
 */
export async function installChart(plane, firstValues = {}, firstChart = CHART) {
  const port = await freePort();
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await plane.api('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE, labels } });
  const helm = (values = {}, chart = CHART) =>
    mustRun(program('helm'), ['upgrade', '--install', 'fluxgate', chart, '-n', NAMESPACE, '-f', '-'], {
      env: plane.env,
      input: JSON.stringify({ service: { port }, ...values }),
    });
  await helm(firstValues, firstChart);
  const installed = (root, plural) => plane.api('GET', `${root}/namespaces/${NAMESPACE}/${plural}/fluxgate`);
  const logIn = async () =>
    plane.kubeconfigFor({ token: await plane.serviceAccountToken(NAMESPACE, 'fluxgate') }, { namespace: NAMESPACE });
  let kubeconfig = await logIn();

  const endpoints = new Set();
  const started = [];
  const connections = new Set();
  let turn = 0;
  const balancer = createServer({ noDelay: true }, (client) => {
    const replica = [...endpoints][turn++ % endpoints.size];
    if (!replica) return client.destroy();
    connections.add(client.on('close', () => connections.delete(client)));
    const upstream = connect({ host: '127.0.0.1', port: replica.port, noDelay: true });
    client.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => client.destroy()).pipe(client);
  });
  async function listen() {
    const { clusterIP } = (await installed('/api/v1', 'services')).spec;
    if (!clusterIP.startsWith('127.')) throw new Error(`${clusterIP} is not a loopback address`);
    await once(balancer.listen(port, clusterIP), 'listening');
  }
  await listen();

  const installation = {
    helm,
    kubeconfig,
    endpoints,
    /** The API server keeps its connections, which a change to `endpoints` alone does not reach. */
    dropConnections: () => connections.forEach((connection) => connection.destroy()),
    pod: async () => (await installed('/apis/apps/v1', 'deployments')).spec.template,
    async startReplica(flags = []) {
      const policy = join(plane.dir, 'policy.yaml');
      writeFileSync(policy, (await installed('/api/v1', 'configmaps')).data['policy.yaml']);
      const { containers, volumes } = (await installation.pod()).spec;
      const certDir = await mountCertificate(plane, volumes);
      const args = containers[0].args.slice(1).filter((arg) => !arg.startsWith('--cert-dir='));
      const mounted = args.flatMap((arg) => arg.replace('/etc/fluxgate/policy', plane.dir).split('='));
      const replica = await startFluxgate([...mounted, '--kubeconfig', kubeconfig, ...flags], { certDir });
      started.push(replica);
      endpoints.add(replica);
      return replica;
    },
    async stopReplica(replica, signal = 'SIGINT') {
      endpoints.delete(replica);
      await replica.process.stop(signal);
    },
    stopReplicas: () => Promise.all([...endpoints].map((replica) => installation.stopReplica(replica))),
    async uninstall() {
      await mustRun(program('helm'), ['uninstall', 'fluxgate', '-n', NAMESPACE], { env: plane.env });
      await installation.stopReplicas();
      balancer.close();
    },
    /** After `uninstall`. The ServiceAccount and the Service are new ones. */
    async installAgain(values) {
      await helm(values);
      kubeconfig = await logIn();
      installation.kubeconfig = kubeconfig;
      await listen();
    },
    /** What any replica logged about missing rights. */
    forbidden: () =>
      started.flatMap((replica) => replica.logs()).filter((entry) => /forbidden/i.test(JSON.stringify(entry))),
    async stop() {
      await Promise.all(started.map((replica) => replica.stop()));
      balancer.close();
    },
  };
  return installation;
}

/** The folder with the files of the pod's TLS Secret, if it has one. */
async function mountCertificate(plane, volumes) {
  const name = volumes.find(({ secret }) => secret)?.secret.secretName;
  if (!name) return undefined;
  const { data } = await plane.api('GET', `/api/v1/namespaces/${NAMESPACE}/secrets/${name}`);
  const folder = join(plane.dir, name);
  mkdirSync(folder, { recursive: true });
  for (const [file, content] of Object.entries(data)) writeFileSync(join(folder, file), atob(content));
  return folder;
}
