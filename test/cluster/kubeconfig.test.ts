import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { DAY_MS, issueLeaf, LOOPBACK_NAMES } from '../../src/tls/certificates.js';
import { authorityFor, clientCertificateFor } from '../support/certificate-chain.js';
import { startControlPlane } from '../support/control-plane.js';
import { startEgressProxy } from '../support/egress-proxy.js';
import { CLI } from '../support/fluxgate.js';
import { run, scratchDir, startProcess, until } from '../support/processes.js';
import { program } from '../support/programs.js';
import { CASES } from './kubeconfig-cases.js';

const PLUGIN = `#!/bin/sh
cd "$(dirname "$0")"
printf %s "$KUBERNETES_EXEC_INFO" > exec-info
cat "$1"`;

let plane, leaf, files, variables;
beforeAll(async () => {
  const root = await authorityFor('root');
  const intermediate = await authorityFor('intermediate', root);
  const other = await authorityFor('other');
  const server = await issueLeaf(intermediate, LOOPBACK_NAMES, DAY_MS);
  leaf = { cert: server.cert + intermediate.cert, key: server.key };
  plane = await startControlPlane({ certificates: { authority: root, leaf } });

  const tokenOf = async (name) => {
    await plane.api('POST', '/api/v1/namespaces/default/serviceaccounts', { metadata: { name } });
    return plane.serviceAccountToken('default', name);
  };
  const credential = (status) =>
    JSON.stringify({ apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status });
  const cleo = await clientCertificateFor('cleo', root);
  variables = {
    PORT: plane.port,
    ADMIN: plane.token,
    ANN: await tokenOf('ann'),
    BOB: await tokenOf('bob'),
    CA_DATA: btoa(root.cert),
  };
  files = {
    'root.crt': root.cert,
    'roots/any-name': root.cert,
    'intermediate.crt': intermediate.cert,
    'server.crt': server.cert,
    'other.crt': other.cert,
    'bundle.crt': `${other.cert}# Next\n-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n${root.cert}`,
    'cleo.crt': cleo.cert,
    'cleo.key': cleo.key,
    'bob.token': `${variables.BOB}\n`,
    empty: '',
    'plugin.sh': PLUGIN,
    'token.json': credential({ token: await tokenOf('plugin') }),
    'certificate.json': credential({ clientCertificateData: cleo.cert, clientKeyData: cleo.key }),
  };
});
afterAll(() => plane?.stop());

const fill = (value, values) => JSON.parse(JSON.stringify(value).replace(/\$([A-Z_]+)/g, (_, name) => values[name]));
const fluxgate = (args, env) => run(process.execPath, [CLI, ...args], { env });
const READ = ['get', '--raw', '/api/v1/secrets'];

// No user has any rights, so each program prints a refusal in which the API server names the user.
const PROGRAMS = {
  kubectl: async (flags, env) => (await run(program('kubectl'), [...flags, ...READ], { env })).stderr,
  images: async (flags, env) => (await fluxgate(['images', ...flags], env)).stderr,
  proxy: async (flags, env) => (await fluxgate(['proxy', ...flags, '--', program('kubectl'), ...READ], env)).stderr,
  async serve(flags, env) {
    const args = ['serve', '--port=0', '--health-port=0', `--cert-dir=${env.HOME}/certs`, ...flags];
    const serve = startProcess(process.execPath, [CLI, ...args], { env });
    try {
      await until('an answer about the Lease', () => /^fluxgate: |^error: |"reason":.*\n/m.test(serve.output()));
    } finally {
      await serve.stop();
    }
    return serve.output().replaceAll('\\"', '"');
  },
};

/** Runs one program, with files and a proxy of its own. */
async function outcomeOf(start, { cluster, user = { token: '$ANN' }, env, flags = [], proxy = 'http' }) {
  const { path: dir, remove } = scratchDir();
  const egress = await startEgressProxy(proxy, plane.port, leaf);
  onTestFinished(remove);
  onTestFinished(egress.stop);
  const values = { ...variables, DIR: dir, PROXY: egress.address };
  const config = {
    clusters: [{ name: 'c', cluster: { server: plane.url, 'certificate-authority': 'root.crt', ...cluster } }],
    users: [
      { name: 'u', user },
      { name: 'bob', user: { token: '$BOB' } },
    ],
    contexts: ['u', 'bob'].map((name) => ({ name, context: { cluster: 'c', user: name } })),
    'current-context': 'u',
  };
  for (const [name, content] of Object.entries({ ...files, config: JSON.stringify(fill(config, values)) })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content, { mode: 0o700 });
  }

  const environment = { PATH: process.env.PATH, HOME: dir, ...fill(env ?? {}, values) };
  const output = await start(['--kubeconfig', join(dir, 'config'), ...flags], environment);
  const execInfo = join(dir, 'exec-info');
  return {
    output,
    user: /User "(.*?)" cannot/.exec(output)?.[1],
    tunnels: [...egress.tunnels],
    execInfo: existsSync(execInfo) ? JSON.parse(readFileSync(execInfo, 'utf8')) : undefined,
  };
}

test.each(CASES)('%s', async (_, setup, { user, tunnels = [] }) => {
  const names = Object.keys(PROGRAMS);
  const outcomes = await Promise.all(names.map((name) => outcomeOf(PROGRAMS[name], setup)));
  const expected = { user, tunnels: fill(tunnels, variables), execInfo: outcomes[0].execInfo };
  for (const [index, { output, ...outcome }] of outcomes.entries()) {
    expect.soft(outcome, `${names[index]} printed ${output}`).toEqual(expected);
    expect.soft(output).not.toContain(variables.ANN);
  }
});

test("through the proxy, kubectl's --as replaces what it replaces without it", async () => {
  const KUBECONFIG = plane.kubeconfigFor({
    token: plane.token,
    as: 'kim',
    'as-uid': '7',
    'as-groups': ['a', 'b'],
    'as-user-extra': { 'example.com/team': ['x', 'y'] },
  });
  const env = { ...plane.env, KUBECONFIG };
  for (const flags of [[], ['--as=lee'], ['--as=lee', '--as-group=c']]) {
    const args = ['auth', 'whoami', '-ojsonpath={.status}', ...flags];
    const direct = await run(program('kubectl'), args, { env });
    const proxied = await fluxgate(['proxy', '--', program('kubectl'), ...args], env);
    expect(JSON.parse(proxied.stdout)).toEqual(JSON.parse(direct.stdout));
  }
});
