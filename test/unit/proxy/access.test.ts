import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { createAuthority, DAY_MS, issueLeaf } from '../../../src/tls/certificates.js';
import { CLI } from '../../support/fluxgate.js';
import { freePort, run, startProcess } from '../../support/processes.js';
import { startProxy } from '../../support/proxy.js';
import { startStubCluster } from '../../support/stub-cluster.js';

let stub;
beforeAll(async () => void (stub = await startStubCluster(['127.0.0.1', 'api.internal'])));
afterAll(() => stub?.stop());
beforeEach(() => void (stub.handle = stub.echo));

async function proxyFor(kubeconfig, options = {}) {
  const proxy = await startProxy(kubeconfig ? ['--kubeconfig', kubeconfig] : [], options);
  onTestFinished(() => proxy.stop());
  return Object.assign(proxy, {
    echo: async (headers?) => (await proxy.request('GET', '/api', undefined, '', headers)).json,
  });
}

describe('credentials', () => {
  test('a client certificate, a token file and impersonation, by paths relative to the kubeconfig', async () => {
    const { cert, key } = await issueLeaf(stub.authority, ['dana.example'], DAY_MS);
    Object.entries({ 'user.crt': cert, 'user.key': key, token: 'from-file\n' }).forEach((file) => stub.write(...file));
    const user = {
      'client-certificate': 'user.crt',
      'client-key': 'user.key',
      tokenFile: 'token',
      as: 'kim',
      'as-groups': ['a', 'b'],
    };
    const proxy = await proxyFor(stub.kubeconfig(user, { 'tls-server-name': 'api.internal' }));
    expect(await proxy.echo()).toMatchObject({
      certificate: 'DNS:dana.example',
      headers: { authorization: ['Bearer from-file'], 'impersonate-user': ['kim'], 'impersonate-group': ['a', 'b'] },
    });
    const { headers } = await proxy.echo({ 'impersonate-user': 'lee' });
    expect([headers['impersonate-user'], headers['impersonate-group']]).toEqual([['lee'], ['a', 'b']]);
  });

  test('with no token of its own, the user sends none', async () => {
    expect((await (await proxyFor(stub.kubeconfig({}))).echo()).headers).not.toHaveProperty('authorization');
  });

  test('proxy-url, with the server still verified by the kubeconfig', async () => {
    const tunnels = [];
    const gateway = createServer().on('connect', ({ url }, client) => {
      tunnels.push(url);
      const server = connect(Number(new URL(stub.url).port), '127.0.0.1');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, server, client, () => {});
    });
    await once(gateway.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void gateway.close());
    const proxy = await proxyFor(
      stub.kubeconfig(undefined, { 'proxy-url': `http://127.0.0.1:${gateway.address().port}` }),
    );
    expect((await proxy.echo()).headers.authorization).toEqual(['Bearer upstream-token']);
    expect(tunnels).toEqual([new URL(stub.url).host]);
  });

  function plugin(name, status) {
    const script = `#!${process.execPath}
      require('fs').appendFileSync(__filename + '.runs', 'x');
      const token = [process.argv[2], process.env.REGION, JSON.parse(process.env.KUBERNETES_EXEC_INFO).kind].join('-');
      console.log(JSON.stringify({ status: { token, ...${JSON.stringify(status)} } }));`;
    const path = stub.write(`${name}.cjs`, script, { mode: 0o755 });
    const exec = { command: `./${name}.cjs`, args: ['get'], env: [{ name: 'REGION', value: 'north' }] };
    return { kubeconfig: stub.kubeconfig({ exec }), runs: () => readFileSync(`${path}.runs`).length };
  }

  test('an exec plugin runs once, and again after a 401', async () => {
    const { kubeconfig, runs } = plugin('lasting', {});
    const proxy = await proxyFor(kubeconfig);
    const [first] = await Promise.all([proxy.echo(), proxy.echo(), proxy.echo()]);
    expect([first.headers.authorization, runs()]).toEqual([['Bearer get-north-ExecCredential'], 1]);
    stub.handle = (_, response) => response.writeHead(401).end();
    await proxy.echo();
    await proxy.echo();
    expect(runs()).toBe(2);
  });

  test('an exec plugin runs again when its token has expired', async () => {
    const { kubeconfig, runs } = plugin('expiring', { expirationTimestamp: '2020-01-01T00:00:00Z' });
    const proxy = await proxyFor(kubeconfig);
    await proxy.echo();
    await proxy.echo();
    expect(runs()).toBe(2);
  });

  test('of several files in KUBECONFIG, the first to name something wins', async () => {
    const later = stub.write('later', 'current-context: other\nusers: [{name: u, user: {token: wrong}}]');
    const KUBECONFIG = [join(stub.dir, 'absent'), stub.kubeconfig(), later].join(delimiter);
    const proxy = await proxyFor(undefined, { env: { KUBECONFIG } });
    expect(proxy.context).toMatchObject({ name: 'stub', context: { namespace: 'shop' } });
    expect((await proxy.echo()).headers.authorization).toEqual(['Bearer upstream-token']);
  });
});

test.each([
  ['ECONNREFUSED', async () => stub.kubeconfig(undefined, { server: `https://127.0.0.1:${await freePort()}` })],
  [
    'certificate',
    async () =>
      stub.kubeconfig(undefined, {
        'certificate-authority': stub.write('other.crt', (await createAuthority(DAY_MS)).cert),
      }),
  ],
  [
    "does not match certificate's altnames",
    () => stub.kubeconfig(undefined, { 'tls-server-name': 'elsewhere.internal' }),
  ],
  [
    'cannot be run (ENOENT). Install it',
    () => stub.kubeconfig({ exec: { command: './absent', installHint: 'Install it' } }),
  ],
])('a failure to reach the cluster is named to the client and on standard error: %s', async (cause, kubeconfig) => {
  const proxy = await proxyFor(await kubeconfig());
  const write = await proxy.request('POST', '/apis/helm.toolkit.fluxcd.io/v2/namespaces/a/helmreleases', {});
  for (const status of [await proxy.echo(), write.json]) {
    expect(status).toMatchObject({ kind: 'Status', code: 503, message: expect.stringContaining(cause) });
  }
  await expect.poll(proxy.output).toContain(cause);
});

describe('the command', () => {
  const proxied = (kubeconfig, ...command) => [CLI, 'proxy', '--kubeconfig', kubeconfig, '--', ...command];

  test.each([
    ['no such file', () => join(stub.dir, 'absent')],
    ['is not valid YAML at line 2', () => stub.write('broken', 'users:\n  token: hunter2: x')],
    ['has no current-context', () => stub.write('empty', '')],
    ['has no context "gone"', () => stub.write('dangling', 'current-context: gone')],
    ['has no server URL', () => stub.kubeconfig({}, { server: '' })],
    ['absent.key', () => stub.kubeconfig({ 'client-key': 'absent.key' })],
  ])('does not run with a bad kubeconfig: %s', async (message, kubeconfig) => {
    const result = await run(process.execPath, proxied(kubeconfig(), 'echo', 'ran'));
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
    expect(result.stderr).not.toContain('hunter2');
  });

  test('gets its flags and standard input, and gives its exit status; the kubeconfig is then gone', async () => {
    const command = ['sh', '-c', 'cat; test -f "$KUBECONFIG" && echo "$0 $KUBECONFIG"; exit 7', '--policy'];
    const { status, stdout } = await run(process.execPath, proxied(stub.kubeconfig(), ...command), { input: 'in ' });
    const [input, flag, kubeconfig] = stdout.trim().split(' ');
    expect([status, input, flag, existsSync(dirname(kubeconfig))]).toEqual([7, 'in', '--policy', false]);
  });

  test('that does not exist is 127', async () => {
    const result = await run(process.execPath, proxied(stub.kubeconfig(), './absent'));
    expect(result).toMatchObject({ status: 127, stderr: 'fluxgate: cannot run ./absent: command not found\n' });
  });

  test.each([
    ['SIGTERM', 42],
    ['SIGINT', 130],
    ['SIGHUP', 129],
  ])('gets %s', async (signal, status) => {
    const script = "process.on('SIGTERM', () => process.exit(42)); console.log('up'); setTimeout(() => {}, 6e4)";
    const running = startProcess(process.execPath, proxied(stub.kubeconfig(), process.execPath, '-e', script));
    await running.waitFor('the command', () => running.output().includes('up'));
    expect(await running.stop(signal)).toBe(status);
  });
});

test("without a command, the kubeconfig is private, holds nothing of the user's and goes with the proxy", async () => {
  const proxy = await proxyFor(stub.kubeconfig());
  expect(proxy.url).toMatch(/^https:\/\/127\.0\.0\.1:/);
  expect([proxy.kubeconfig, dirname(proxy.kubeconfig)].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o600, 0o700,
  ]);
  expect(readFileSync(proxy.kubeconfig, 'utf8')).not.toContain('upstream-token');
  expect(await proxy.stop('SIGINT')).toBe(0);
  expect(existsSync(proxy.kubeconfig)).toBe(false);
});
