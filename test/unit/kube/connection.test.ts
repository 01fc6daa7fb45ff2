import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ApiClient } from '../../../src/kube/api-client.js';
import { egressProxyOf } from '../../../src/kube/egress-proxy.js';
import { loadContext } from '../../../src/kube/kubeconfig.js';
import { podContext } from '../../../src/kube/pod.js';
import { DAY_MS, issueLeaf } from '../../../src/tls/certificates.js';
import { authorityFor } from '../../support/certificate-chain.js';
import { CLI } from '../../support/fluxgate.js';
import { run } from '../../support/processes.js';
import { startStubCluster } from '../../support/stub-cluster.js';

// What kubectl can judge is in test/cluster/kubeconfig-cases.ts.

let stub;
beforeAll(async () => void (stub = await startStubCluster()));
afterAll(() => stub?.stop());
afterEach(() => {
  stub.handle = stub.echo;
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

const clientFor = (user, cluster?) => new ApiClient(loadContext(stub.kubeconfig(user, cluster)));
const echo = (client) => client.call('GET', '/api');

function aMinuteLater() {
  const later = Date.now() + 60_000;
  vi.useFakeTimers({ toFake: ['Date'] }).setSystemTime(later);
}

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

describe('in a pod', () => {
  test('the service account connects, with an intermediate as its CA', async () => {
    const intermediate = await authorityFor('intermediate', await authorityFor('root'));
    const pod = await startStubCluster();
    onTestFinished(pod.stop);
    pod.server.setSecureContext(await issueLeaf(intermediate, ['127.0.0.1'], DAY_MS));
    pod.write('ca.crt', intermediate.cert);
    pod.write('token', 'mounted\n');
    pod.write('namespace', 'shop\n');
    vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
    vi.stubEnv('KUBERNETES_SERVICE_PORT', new URL(pod.url).port);

    const client = new ApiClient(podContext(pod.dir));
    expect(client.namespace).toBe('shop');
    expect((await echo(client)).headers.authorization).toEqual(['Bearer mounted']);

    vi.stubEnv('KUBERNETES_SERVICE_HOST', '::1');
    expect(podContext(pod.dir).server.hostname).toBe('[::1]');
    rmSync(`${pod.dir}/token`);
    expect(podContext(pod.dir)).toBeUndefined();
  });
});

describe('rotation', () => {
  test('a token file is read again in time and after a 401, and its last token outlasts the file', async () => {
    const tokenFile = stub.write('rotated', 'one');
    const client = clientFor({ tokenFile });
    const sent = async () => (await echo(client)).headers.authorization[0];
    expect(await sent()).toBe('Bearer one');

    stub.write('rotated', 'two');
    aMinuteLater();
    expect(await sent()).toBe('Bearer two');

    stub.write('rotated', 'three');
    stub.handle = (_, response) => response.writeHead(401).end();
    await expect(sent()).rejects.toMatchObject({ code: 401 });
    stub.handle = stub.echo;
    expect(await sent()).toBe('Bearer three');

    rmSync(tokenFile);
    aMinuteLater();
    expect(await sent()).toBe('Bearer three');
  });

  test('a new client certificate is used once its key is there too', async () => {
    const [first, second] = await Promise.all(
      ['first', 'second'].map((name) => issueLeaf(stub.authority, [name], DAY_MS)),
    );
    const client = clientFor({
      'client-certificate': stub.write('user.crt', first.cert),
      'client-key': stub.write('user.key', first.key),
    });
    stub.write('user.crt', second.cert);
    aMinuteLater();
    expect((await echo(client)).certificate).toBe('DNS:first');
    stub.write('user.key', second.key);
    expect((await echo(client)).certificate).toBe('DNS:second');
  });
});

test('plain HTTP carries no credentials, and a path prefix is kept', async () => {
  const server = createServer(({ url, headers }, response) => response.end(JSON.stringify({ url, headers })));
  const cluster = { server: `${await listening(server)}/prefix/`, 'certificate-authority': undefined };
  const { url, headers } = await echo(clientFor({ token: 'secret', exec: { command: './absent' } }, cluster));
  expect([url, headers.authorization]).toEqual(['/prefix/api', undefined]);
});

test('a watch joins lines that come in pieces', async () => {
  const object = { text: 'é\u2028' };
  const bytes = Buffer.from(`${JSON.stringify({ type: 'ADDED', object })}\n`.repeat(2));
  stub.handle = async (_, response) => {
    for (const byte of bytes) await new Promise((resolve) => response.write(Buffer.from([byte]), resolve));
    response.end();
  };
  const events = [];
  await clientFor({}).watch('/api', {}, (...event) => events.push(event));
  expect(events).toEqual(Array(2).fill(['ADDED', object]));
});

describe('a proxy', () => {
  test('that refuses is named, without its password', async () => {
    const proxy = createServer().on('connect', (_, client) => client.end('HTTP/1.1 407 Log in\r\n\r\n'));
    const address = await listening(proxy);
    const call = echo(clientFor({}, { 'proxy-url': `http://kim:hunter2@${address}` }));
    await expect(call).rejects.toThrow(new RegExp(`^no tunnel: 407 Log in \\(through the proxy ${address}\\)$`));
  });

  test("that stays silent does not outlast the caller's signal", async () => {
    const deadline = new AbortController();
    const proxy = createServer().on('connect', (_, client) => {
      onTestFinished(() => void client.destroy());
      deadline.abort();
    });
    const client = clientFor({}, { 'proxy-url': `http://${await listening(proxy)}` });
    // With the clock stopped, nothing but the signal can end the call.
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    await expect(client.call('GET', '/api', { signal: deadline.signal })).rejects.toThrow('did not answer in time');
  });

  test.each([
    ['[::1]', '', false],
    ['[2001:db8::1]', '2001:db8::/32', false],
    ['[2001:db8::1]', '2001:DB8:0::1', false],
    ['[2001:db8::1]', '[2001:db8::1]:443', false],
    ['[2001:db8::1]', '[2001:db8::1]:6443,0.0.0.0/0', true],
  ])('for %s with NO_PROXY=%s is chosen: %s', (host, exceptions, chosen) => {
    vi.stubEnv('HTTPS_PROXY', '127.0.0.1:1');
    vi.stubEnv('NO_PROXY', exceptions);
    expect(egressProxyOf({ server: new URL(`https://${host}`), cluster: {} }) !== undefined).toBe(chosen);
  });
});

test.each([
  ['client-key and client-key-data are both set', { 'client-key': 'ca.crt', 'client-key-data': 'YQ==' }, {}],
  ['client-certificate needs a client-key', { 'client-certificate': 'ca.crt' }, {}],
  ['absent is empty or cannot be read', { tokenFile: 'absent' }, {}],
  ['a token and a username are both set', { token: 'a', username: 'b' }, {}],
  ['use an exec plugin', { 'auth-provider': { name: 'gcp' } }, {}],
  ['need `as`', { 'as-uid': '7' }, {}],
  ['insecure-skip-tls-verify is set beside a CA', {}, { 'insecure-skip-tls-verify': true }],
  ['holds no PEM certificate', {}, { 'certificate-authority': undefined, 'certificate-authority-data': 'YQ==' }],
  ['proxy-url is not an http, https or socks5 URL', {}, { 'proxy-url': 'ftp://127.0.0.1' }],
])('an unusable context is refused at once: %s', (message, user, cluster) => {
  expect(() => clientFor(user, cluster)).toThrow(message);
});

test('serve takes no --context without --kubeconfig', async () => {
  const result = await run(process.execPath, [CLI, 'serve', '--context', 'stub'], { cwd: stub.dir });
  expect(result).toMatchObject({ status: 2, stderr: 'fluxgate: --context needs --kubeconfig\n' });
});
