import { readFileSync } from 'node:fs';
import { CLI } from './fluxgate.js';
import { call } from './https.js';
import { startProcess } from './processes.js';

/** The compiled `fluxgate proxy` without a command, and what its kubeconfig says. */
export async function startProxy(args, options = {}) {
  const running = startProcess(process.execPath, [CLI, 'proxy', ...args], options);
  const kubeconfig = await running.waitFor('a kubeconfig', () => /^\/.*kubeconfig$/m.exec(running.output())?.[0]);
  const { clusters, users, contexts } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  const url = clusters[0].cluster.server;
  const ca = Buffer.from(clusters[0].cluster['certificate-authority-data'], 'base64').toString();
  const { token } = users[0].user;
  const authorized = (headers = {}) => ({ authorization: `Bearer ${token}`, ...headers });
  return {
    url,
    ca,
    token,
    kubeconfig,
    context: contexts[0],
    authorized,
    output: running.output,
    /** Sends the path exactly as it is written. */
    request: (method, path, body?, type = 'application/json', headers = {}) =>
      call(url, { method, path, body, ca, headers: authorized({ 'content-type': type, ...headers }) }),
    stop: (signal = 'SIGTERM') => running.stop(signal),
  };
}

/** A namespace, and the kubeconfig of a service account that has rights only there. */
export async function tenantOf(plane) {
  const namespace = await plane.namespace('tenant');
  const metadata = { name: 'tenant', namespace };
  const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}`;
  await plane.api('POST', `/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata });
  await plane.api('POST', `${rbac}/roles`, { metadata, rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }] });
  await plane.api('POST', `${rbac}/rolebindings`, {
    metadata,
    roleRef: { kind: 'Role', name: 'tenant' },
    subjects: [{ kind: 'ServiceAccount', ...metadata }],
  });
  const token = await plane.serviceAccountToken(namespace, 'tenant');
  return { namespace, token, kubeconfig: plane.kubeconfigFor({ token }, { namespace }) };
}

/** An entry of `status.history`, as helm-controller 1.5 writes it. */
export function installedSnapshot(name) {
  const time = '2026-01-01T00:00:00Z';
  return {
    action: 'install',
    name,
    namespace: 'default',
    version: 1,
    status: 'deployed',
    chartName: 'app',
    chartVersion: '1.0.0',
    digest: 'sha256:0',
    configDigest: 'sha256:0',
    firstDeployed: time,
    lastDeployed: time,
  };
}
