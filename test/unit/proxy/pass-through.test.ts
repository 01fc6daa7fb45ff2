import { once } from 'node:events';
import { request } from 'node:https';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { call } from '../../support/https.js';
import { startProxy } from '../../support/proxy.js';
import { startStubCluster } from '../../support/stub-cluster.js';

const RELEASES = '/apis/helm.toolkit.fluxcd.io/v2/namespaces/shop/helmreleases';

let stub, proxy;
beforeAll(async () => {
  stub = await startStubCluster();
  proxy = await startProxy(['--kubeconfig', stub.kubeconfig(undefined, { server: `${stub.url}/k8s/c-1/` })]);
});
afterAll(async () => {
  await proxy?.stop();
  stub?.stop();
});
beforeEach(() => {
  stub.handle = stub.echo;
  stub.seen.length = 0;
  stub.server.removeAllListeners('upgrade');
});

const open = (path, { headers = {}, ...options } = {}) =>
  request(proxy.url, { path, ca: proxy.ca, agent: false, headers: proxy.authorized(headers), ...options });

test("a request keeps its path, headers and body, and gets the user's token for the proxy's", async () => {
  const path = '/api/v1/namespaces/shop/services/a:80/proxy/b%2Fc//d?labelSelector=a%3Db&continue=x+y';
  const headers = { 'impersonate-user': 'dana', 'impersonate-group': ['one', 'two, three'] };
  const { json } = await proxy.request('POST', path, 'bytes', 'application/vnd.kubernetes.protobuf', headers);
  expect(json).toMatchObject({ method: 'POST', url: `/k8s/c-1${path}`, body: 'bytes' });
  expect(json.headers).toMatchObject({
    authorization: ['Bearer upstream-token'],
    host: [new URL(stub.url).host],
    'content-type': ['application/vnd.kubernetes.protobuf'],
    'impersonate-user': ['dana'],
    'impersonate-group': ['one', 'two, three'],
  });
});

test.each(['POST', 'DELETE'])('a chunked %s keeps its body', async (method) => {
  const outgoing = open('/api/v1/x', { method, headers: { 'transfer-encoding': 'chunked' } }).end('{"a":1}');
  const [answer] = await once(outgoing, 'response');
  expect(JSON.parse(await text(answer)).body).toBe('{"a":1}');
});

test('an error, its compressed body and its repeated headers come back as they are', async () => {
  const body = gzipSync('slow down');
  stub.handle = (_, response) => response.writeHead(429, { 'content-encoding': 'gzip', warning: ['a', 'b'] }).end(body);
  const [answer] = await once(open(RELEASES).end(), 'response');
  expect(answer.statusCode).toBe(429);
  expect(answer.headersDistinct).toMatchObject({ 'content-encoding': ['gzip'], warning: ['a', 'b'] });
  expect(await buffer(answer)).toEqual(body);
});

describe('a watch', () => {
  async function watch() {
    let source;
    stub.handle = (_, response) => (source = response).flushHeaders();
    const [answer] = await once(open(`${RELEASES}?watch=1`).end(), 'response');
    return { source, answer };
  }

  test('streams its headers and each event, and ends upstream when the client leaves', async () => {
    const { source, answer } = await watch();
    for (const event of ['one\n', 'two\n']) {
      source.write(event);
      expect(String(await once(answer, 'data'))).toBe(event);
    }
    answer.destroy();
    await once(source, 'close');
  });

  test('that breaks upstream breaks for the client', async () => {
    const { source, answer } = await watch();
    source.destroy();
    await expect(text(answer)).rejects.toThrow('aborted');
  });
});

describe('an upgrade', () => {
  const upgrade = (method, protocol, path = '/api/v1/namespaces/shop/pods/a/exec', headers = {}) =>
    open(path, { method, headers: { connection: 'Upgrade', upgrade: protocol, ...headers } }).end();

  test.each([
    ['GET', 'websocket'],
    ['POST', 'SPDY/3.1'],
  ])('by %s to %s carries bytes both ways until one side closes', async (method, protocol) => {
    let received;
    stub.server.on('upgrade', (incoming, socket) => {
      received = incoming;
      socket.write(`HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${protocol}\r\n\r\nhello `);
      socket.pipe(socket);
    });
    const versions = { 'x-stream-protocol-version': ['v5', 'v4'] };
    const [answer, socket, head] = await once(upgrade(method, protocol, undefined, versions), 'upgrade');
    socket.write('again');
    let heard = String(head);
    while (heard !== 'hello again') heard += await once(socket, 'data');
    socket.end();
    await once(received.socket, 'close');

    expect(answer.headers.upgrade).toBe(protocol);
    expect(received.url).toBe('/k8s/c-1/api/v1/namespaces/shop/pods/a/exec');
    expect(received.headersDistinct).toMatchObject({ authorization: ['Bearer upstream-token'], ...versions });
  });

  test("that the server declines gives the server's answer", async () => {
    stub.handle = (_, response) => response.writeHead(403).end('no exec');
    const [answer] = await once(upgrade('POST', 'SPDY/3.1'), 'response');
    expect([answer.statusCode, await text(answer)]).toEqual([403, 'no exec']);
  });

  test('needs the token, and cannot carry a write', async () => {
    const [stranger] = await once(upgrade('GET', 'websocket', undefined, { authorization: '' }), 'response');
    const [write] = await once(upgrade('POST', 'websocket', RELEASES), 'response');
    expect([stranger.statusCode, write.statusCode, stub.seen]).toEqual([401, 400, []]);
  });
});

describe('refused before the cluster is called', () => {
  test.each([{}, { authorization: 'Bearer upstream-token' }])('a request with %j', async (headers) => {
    const { json } = await call(`${proxy.url}/api`, { ca: proxy.ca, headers });
    expect(json).toMatchObject({ kind: 'Status', code: 401, message: expect.stringContaining('token') });
    expect(stub.seen).toEqual([]);
  });

  test.each([
    [413, 'larger than the 3 MiB', 'x'.repeat(4e6), 'application/json'],
    [415, 'cannot review a body of type "application/cbor"', 'x', 'application/cbor'],
  ])('%i: %s', async (code, message, body, type) => {
    const { json } = await proxy.request('POST', RELEASES, body, type);
    expect(json).toMatchObject({ code, message: expect.stringContaining(message) });
    expect(stub.seen).toEqual([]);
  });
});
