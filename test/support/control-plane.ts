import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { createAuthority, DAY_MS, issueLeaf, LOOPBACK_NAMES } from '../../src/tls/certificates.js';
import { call } from './https.js';
import { freePort, mustRun, run, scratchDir, startProcess, until } from './processes.js';
import { program } from './programs.js';

export async function fluxCrds(...extras) {
  const manifests = await mustRun(program('flux'), [
    'install',
    '--export',
    `--components-extra=${['image-reflector-controller', 'image-automation-controller', ...extras].join(',')}`,
  ]);
  return parseAllDocuments(manifests)
    .map((document) => document.toJS())
    .filter((object) => object?.kind === 'CustomResourceDefinition' && !object.spec.group.startsWith('notification'));
}

/** Real etcd and kube-apiserver on loopback, with RBAC, the watch cache and, by default, Flux's CRDs. */
export async function startControlPlane({ crds, certificates } = {}) {
  const scratch = scratchDir();
  const write = (name, content) => {
    writeFileSync(join(scratch.path, name), content);
    return join(scratch.path, name);
  };
  const [port, etcdPort, peerPort] = [await freePort(), await freePort(), await freePort()];
  const authority = certificates?.authority ?? (await createAuthority(DAY_MS));
  const leaf = certificates?.leaf ?? (await issueLeaf(authority, LOOPBACK_NAMES, DAY_MS));
  const token = randomUUID();
  const accountKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
    type: 'sec1',
    format: 'pem',
  });
  const [url, etcdUrl, peerUrl] = [
    `https://127.0.0.1:${port}`,
    `http://127.0.0.1:${etcdPort}`,
    `http://127.0.0.1:${peerPort}`,
  ];

  const etcd = startProcess(program('etcd'), [
    `--data-dir=${scratch.path}/etcd`,
    `--listen-client-urls=${etcdUrl}`,
    `--advertise-client-urls=${etcdUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    '--unsafe-no-fsync',
  ]);
  const flags = [
    `--etcd-servers=${etcdUrl}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    `--tls-cert-file=${write('tls.crt', leaf.cert)}`,
    `--tls-private-key-file=${write('tls.key', leaf.key)}`,
    `--client-ca-file=${write('ca.crt', authority.cert)}`,
    `--token-auth-file=${write('tokens.csv', `${token},admin,admin,system:masters\n`)}`,
    '--authorization-mode=RBAC',
    '--allow-privileged=true',
    `--service-account-key-file=${write('account.key', accountKey)}`,
    `--service-account-signing-key-file=${scratch.path}/account.key`,
    '--service-account-issuer=https://localhost',
    '--service-cluster-ip-range=127.1.0.0/24',
  ];
  const agent = new Agent({ keepAlive: true, ca: authority.cert });
  let apiServer;

  const plane = {
    url,
    port,
    token,
    /** Signs the serving certificate, and is trusted for client certificates. */
    authority,
    dir: scratch.path,
    /** A raw call as the administrator; resolves with `{ status, headers, text, json }`. */
    request: (
      method,
      path,
      body,
      contentType = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      headers = {},
    ) =>
      call(url + path, {
        method,
        body,
        agent,
        headers: { authorization: `Bearer ${token}`, 'content-type': contentType, ...headers },
      }),
    /** The same, resolving with the JSON and rejecting on an error status. */
    async api(method, path, ...rest) {
      const { status, json, text } = await plane.request(method, path, ...rest);
      if (status >= 300) throw new Error(`${method} ${path}: ${status} ${json?.message ?? text}`);
      return json;
    },
    /** Writes a kubeconfig and returns its path. */
    kubeconfigFor(user, { namespace = 'default', server = url } = {}) {
      const cluster = { server, 'certificate-authority-data': Buffer.from(authority.cert).toString('base64') };
      const config = {
        apiVersion: 'v1',
        kind: 'Config',
        clusters: [{ name: 'test', cluster }],
        users: [{ name: 'test', user }],
        contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
        'current-context': 'test',
      };
      return write(`kubeconfig-${randomUUID()}`, JSON.stringify(config));
    },
    async serviceAccountToken(namespace, name) {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
      return (await plane.api('POST', path, { spec: { expirationSeconds: 7200 } })).status.token;
    },
    /** Real kubectl; resolves with `{ status, stdout, stderr }`. An object as input is sent as JSON. */
    tryKubectl: (args, input) => run(program('kubectl'), args, kubectlOptions(input)),
    /** The same, resolving with the output and rejecting on failure. */
    kubectl: (args, input) => mustRun(program('kubectl'), args, kubectlOptions(input)),
    async installCrds(definitions) {
      for (const crd of definitions)
        await plane.api('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd);
      for (const { spec } of definitions) {
        const { name } = spec.versions.find((version) => version.storage);
        await until(spec.names.plural, () =>
          plane.api('GET', `/apis/${spec.group}/${name}/${spec.names.plural}?limit=1`),
        );
      }
    },
    /** Creates a namespace with a name of its own. */
    async namespace(prefix = 'test') {
      return (await plane.api('POST', '/api/v1/namespaces', { metadata: { generateName: `${prefix}-` } })).metadata
        .name;
    },
    async restartApiServer() {
      await apiServer?.stop();
      apiServer = startProcess(program('kube-apiserver'), flags);
      await apiServer.waitFor('ready', async () => (await plane.request('GET', '/readyz')).status === 200);
    },
    async stop() {
      agent.destroy();
      await Promise.all([apiServer?.stop(), etcd.stop()]);
      scratch.remove();
    },
  };
  plane.kubeconfig = plane.kubeconfigFor({ token });
  /** For kubectl, helm and flux: this cluster, and no file of the user's. */
  plane.env = { PATH: process.env.PATH, HOME: scratch.path, KUBECONFIG: plane.kubeconfig };
  const kubectlOptions = (input) => ({
    env: plane.env,
    input: typeof input === 'object' ? JSON.stringify(input) : input,
  });

  try {
    const [definitions] = await Promise.all([crds ?? fluxCrds(), plane.restartApiServer()]);
    await until('the default namespace', () => plane.api('GET', '/api/v1/namespaces/default'));
    await plane.installCrds(definitions);
  } catch (error) {
    await plane.stop();
    throw error;
  }
  return plane;
}
