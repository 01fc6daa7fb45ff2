import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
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
export async function installChart(plane) {
  const port = await freePort();
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await plane.api('POST', '/api/v1/namespaces', { metadata: { name: NAMESPACE, labels } });
  const helm = (values = {}) =>
    mustRun(program('helm'), ['upgrade', '--install', 'fluxgate', CHART, '-n', NAMESPACE, '-f', '-'], {
      env: plane.env,
      input: JSON.stringify({ service: { port }, ...values }),
    });
  await helm();
  const installed = (root, plural) => plane.api('GET', `${root}/namespaces/${NAMESPACE}/${plural}/fluxgate`);
  const logIn = async () =>
    plane.kubeconfigFor({ token: await plane.serviceAccountToken(NAMESPACE, 'fluxgate') }, { namespace: NAMESPACE });
  let kubeconfig = await logIn();

  const endpoints = new Set();
  const started = [];
  let turn = 0;
  const balancer = createServer({ noDelay: true }, (client) => {
    const replica = [...endpoints][turn++ % endpoints.size];
    if (!replica) return client.destroy();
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
    pod: async () => (await installed('/apis/apps/v1', 'deployments')).spec.template,
    async startReplica(flags = []) {
      const policy = join(plane.dir, 'policy.yaml');
      writeFileSync(policy, (await installed('/api/v1', 'configmaps')).data['policy.yaml']);
      const [, ...args] = (await installation.pod()).spec.containers[0].args;
      const mounted = args.flatMap((arg) => arg.replace('/etc/fluxgate/policy', plane.dir).split('='));
      const replica = await startFluxgate([...mounted, '--kubeconfig', kubeconfig, ...flags]);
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
