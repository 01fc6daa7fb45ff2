import { once } from 'node:events';
import { createServer as httpServer } from 'node:http';
import { createServer as httpsServer } from 'node:https';
import { createServer as tcpServer } from 'node:net';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { FetchFailed } from '../../../src/builder/fetch/failure.js';
import { download, Unreachable } from '../../../src/builder/fetch/http.js';
import { authorityFor, certificateFor, clientCertificateFor } from '../../support/certificate-chain.js';
import { startEgressProxy } from '../../support/egress-proxy.js';

// Only the test's proxy knows where this is.
const NAME = 'charts.invalid';
let ca, keyPair, client;

beforeAll(async () => {
  const authority = await authorityFor('charts');
  const altNames = [
    { type: 2, value: NAME },
    { type: 7, ip: '127.0.0.1' },
  ];
  const own = await certificateFor(NAME, authority, [{ name: 'subjectAltName', altNames }]);
  ca = authority.cert;
  keyPair = { key: own.key, cert: own.cert };
  const user = await clientCertificateFor('user', authority);
  client = { key: user.key, cert: user.cert };
});
afterEach(() => vi.unstubAllEnvs());

async function listening(server, scheme = 'http') {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return new URL(`${scheme}://127.0.0.1:${server.address().port}/a`);
}
const plain = (answer) => listening(httpServer(answer));
const secure = (answer, options) => listening(httpsServer({ ...keyPair, ...options }, answer), 'https');
const leadingTo = (url) => (_, response) => response.writeHead(302, { location: url.href }).end();
const get = (url, options) => download(url, { maxMib: 1, ...options });

describe('a proxy', () => {
  test.each([
    ['http', 'http://', ''],
    ['http', 'http://me:p%40ss@', 'me:p@ss@'],
    ['http', 'token@', 'token:@'],
    ['socks5', 'socks5://', ''],
    ['socks5', 'socks5h://', ''],
  ])('of %s, written as %s, carries the request', async (scheme, start, login) => {
    const { port } = await secure((request, response) => response.end(request.socket.servername));
    const proxy = await startEgressProxy(scheme, port);
    onTestFinished(proxy.stop);
    vi.stubEnv('HTTPS_PROXY', start + proxy.address);
    for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '');
    const { body } = await get(new URL(`https://${NAME}/`), { tls: { ca } });
    expect([`${body}`, [...proxy.tunnels]]).toEqual([NAME, [`${login}${NAME}:443`]]);
  });

  test('is not asked for loopback', async () => {
    const url = await plain((_, response) => response.end('direct'));
    const proxy = await startEgressProxy('http', url.port);
    onTestFinished(proxy.stop);
    vi.stubEnv('HTTP_PROXY', proxy.address);
    expect([`${(await get(url)).body}`, proxy.tunnels.size]).toEqual(['direct', 0]);
  });
});

describe('a redirect', () => {
  test('takes the login along within its origin, and no further', async () => {
    const other = await plain((request, response) => response.end(request.headers.authorization ?? 'none'));
    const seen = [];
    const first = await plain((request, response) => {
      seen.push(request.headers.authorization);
      response.writeHead(307, { location: request.url === '/a' ? '/b' : other.href }).end();
    });
    const { url, body } = await get(first, { authorization: 'Basic a' });
    expect([seen, url.href, `${body}`]).toEqual([['Basic a', 'Basic a'], other.href, 'none']);
  });

  test("leaves the first origin's CA and client certificate behind", async () => {
    const mutual = { ca, requestCert: true };
    const other = await secure((_, response) => response.end('in'), mutual);
    const tls = { ca, ...client };
    expect(`${(await get(other, { tls })).body}`).toBe('in');
    await expect(get(await secure(leadingTo(other), mutual), { tls })).rejects.toThrow(`cannot reach ${other.host}`);
  });

  test('does not lead from TLS to plain HTTP', async () => {
    const answer = vi.fn((_, response) => response.end());
    await expect(get(await secure(leadingTo(await plain(answer))), { tls: { ca } })).rejects.toThrow('not https');
    expect(answer).not.toHaveBeenCalled();
  });

  test('is followed ten times', async () => {
    const url = await plain((request, response) => {
      const left = Number(request.url.slice(1));
      response.writeHead(left > 0 ? 302 : 200, left > 0 ? { location: `/${left - 1}` } : {}).end();
    });
    expect((await get(new URL('/10', url))).status).toBe(200);
    await expect(get(new URL('/11', url))).rejects.toThrow('redirects more than 10 times');
  });

  test('is not followed with a form', async () => {
    const url = await plain((_, response) => response.writeHead(307, { location: '/b' }).end());
    expect((await get(url, { form: new URLSearchParams({ token: 'a' }) })).status).toBe(307);
  });
});

test.each([
  ['no length', 'HTTP/1.0 503 Busy\r\n\r\nlater'],
  ['no body', 'HTTP/1.1 429 Busy\r\nconnection: close\r\ncontent-length: 0\r\n\r\n'],
  ['a long body', `HTTP/1.1 502 Busy\r\nconnection: close\r\ncontent-length: 200000\r\n\r\n${'a'.repeat(200_000)}`],
])('a refusal with %s that closes the connection is tried again', async (_, refusal) => {
  const answers = [refusal, 'HTTP/1.0 200 OK\r\n\r\nhere'];
  const url = await listening(tcpServer((socket) => socket.once('data', () => socket.end(answers.shift()))));
  expect(`${(await get(url)).body}`).toBe('here');
});

test('a long answer that closes the connection comes whole', async () => {
  const url = await plain((_, response) => response.writeHead(404, { connection: 'close' }).end(Buffer.alloc(900_000)));
  expect(await get(url)).toMatchObject({ status: 404, body: { length: 900_000 } });
});

test('a server without TLS is unreachable by it, and one that breaks off is not', async () => {
  const url = await plain((_, response) => response.write('a', () => response.destroy()));
  await expect(get(new URL(url.href.replace('http', 'https')))).rejects.toThrow(Unreachable);
  const error = await get(url).catch((failure) => failure);
  expect([error instanceof FetchFailed, error instanceof Unreachable]).toEqual([true, false]);
});
