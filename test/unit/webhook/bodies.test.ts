import { once } from 'node:events';
import { request } from 'node:https';
import { pino } from 'pino';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { createAuthority, DAY_MS, issueLeaf, LOOPBACK_NAMES } from '../../../src/tls/certificates.js';
import { createWebhookServer } from '../../../src/webhook/server.js';
import { call } from '../../support/https.js';
import { until } from '../../support/processes.js';

const LARGE = Buffer.alloc(6e6, ' ');
const PATIENT = { sendMs: 600_000, waitMs: 600_000 };

let authority, leaf;
beforeAll(async () => {
  authority = await createAuthority(DAY_MS);
  leaf = await issueLeaf(authority, LOOPBACK_NAMES, DAY_MS);
});

/** A server that answers with a body's length, and holds each large review until `open` is called. */
async function start(limits) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  const held = [];
  const reviewer = {
    async answer(_, body) {
      if (body.length >= LARGE.length) {
        held.push(body.length);
        await opened;
      }
      return String(body.length);
    },
  };
  const { server } = createWebhookServer(reviewer, pino({ enabled: false }), { ...PATIENT, ...limits });
  server.setSecureContext(leaf);
  const requests = [];
  server.on('request', (incoming) => requests.push(incoming));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const url = `https://127.0.0.1:${server.address().port}/mutate`;
  const options = { method: 'POST', ca: authority.cert, agent: false, headers: { connection: 'keep-alive' } };
  return {
    open,
    held,
    requests,
    untilWaiting: (count) => until('the queue', () => requests.filter((one) => one.isPaused()).length === count),
    post: (body) => call(url, { ...options, body }),
    /** Sends the first bytes of a body, and leaves the request open. */
    begin(bytes, headers = { 'content-length': LARGE.length }) {
      const client = request(url, { ...options, headers }).on('error', () => {});
      client.write(Buffer.alloc(bytes, ' '));
      return client;
    },
  };
}

const statusOf = async (client) => (await once(client, 'response'))[0].statusCode;

test('two large bodies are in flight at a time, smaller ones pass them, and all are answered', async () => {
  const server = await start();
  const answers = Array.from({ length: 6 }, () => server.post(LARGE));
  await until('two reviews', () => server.held.length >= 2);
  await server.untilWaiting(4);
  for (const size of [100, 65_537, 500_000]) expect((await server.post(Buffer.alloc(size))).json).toBe(size);
  expect(server.held).toHaveLength(2);
  server.open();
  expect((await Promise.all(answers)).map(({ json }) => json)).toEqual(Array(6).fill(LARGE.length));
});

test('clients that stall after their first bytes hold no room', async () => {
  const server = await start();
  for (let count = 0; count < 10; count += 1) server.begin(10);
  await until('the stalled clients', () => server.requests.length === 10);
  server.open();
  expect((await server.post(LARGE)).status).toBe(200);
});

test.each([10, 100_000])('a client that stalls after %i bytes gets 408', async (bytes) => {
  const server = await start({ sendMs: 200 });
  // More than there is room for, so the later ones show that the room came back.
  const statuses = Array.from({ length: 4 }, () => statusOf(server.begin(bytes)));
  expect(await Promise.all(statuses)).toEqual([408, 408, 408, 408]);
});

test('clients that hang up, sending or waiting, give their room back', async () => {
  const server = await start();
  const clients = Array.from({ length: 5 }, () => server.begin(100_000));
  await server.untilWaiting(3);
  for (const client of clients) client.destroy();
  const answers = [server.post(LARGE), server.post(LARGE)];
  await until('two reviews', () => server.held.length === 2);
  server.open();
  expect(await Promise.all(answers)).toMatchObject([{ status: 200 }, { status: 200 }]);
});

test.each([
  ['has waited too long', { waitMs: 100 }, 0],
  ['finds the queue full', { maxWaiting: 2 }, 2],
])('a body that %s is told to come back', async (_, limits, queued) => {
  const server = await start(limits);
  const answers = [server.post(LARGE), server.post(LARGE)];
  await until('two reviews', () => server.held.length === 2);
  for (let count = 0; count < queued; count += 1) server.begin(100_000);
  await server.untilWaiting(queued);
  expect(await server.post(LARGE)).toMatchObject({ status: 429, headers: { 'retry-after': '1' } });
  server.open();
  await Promise.all(answers);
});

test.each([
  [100, 200],
  [2e6, 200],
  [8e6, 413],
])('a body of %i bytes and no declared length gets %i', async (bytes, status) => {
  const server = await start();
  expect(await statusOf(server.begin(bytes, { 'transfer-encoding': 'chunked' }).end())).toBe(status);
});
