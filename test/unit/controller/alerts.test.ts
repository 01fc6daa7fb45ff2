import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { formatAlertLists, MAX_TOLD, readAlertLists } from '../../../src/controller/alert-format.js';
import { AlertRecord } from '../../../src/controller/alert-record.js';
import { Alerts, MAX_QUEUED } from '../../../src/controller/alerts.js';
import { ApiError } from '../../../src/kube/api-client.js';
import { Metrics } from '../../../src/observe/metrics.js';
import { MemoryApi, memoryLog } from '../../support/memory-api.js';

const involvedObject = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', namespace: 'a', name: 'b' };
const alert = (id) => ({
  id,
  token: id,
  involvedObject,
  type: 'Warning',
  reason: 'PolicyFinding',
  message: id,
  timestamp: '2026-01-01T00:00:00Z',
});

/** `answer` gives the status for each message that arrives. */
async function receiver(answer = () => 202) {
  const messages = [];
  const server = createServer(async (request, response) => {
    const { message } = await json(request);
    messages.push(message);
    response.writeHead(await answer(message)).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { messages, address: new URL(`http://127.0.0.1:${server.address().port}/`) };
}

function leader({ address }, client = new MemoryApi().client()) {
  const term = new AbortController();
  onTestFinished(() => term.abort());
  const parts = { log: memoryLog(), metrics: new Metrics(), signal: term.signal };
  const record = new AlertRecord({ client, namespace: 'gate', name: 'alerts', ...parts });
  const alerts = new Alerts({ address, record, ...parts });
  const count = async (result) =>
    (await parts.metrics.alerts.get()).values.find((one) => one.labels.result === result)?.value;
  const send = (...ids) => Promise.all(ids.map((id) => alerts.sendIfUntold(alert(id), false)));
  const stop = () => record.flush().then(() => term.abort());
  return { ...parts, alerts, count, send, stop };
}

test('an alert is tried until it is taken, and one that is refused holds up no other', async () => {
  const statuses = [503, 202, 400, 429, 202];
  const target = await receiver(() => statuses.shift());
  const { send, count } = leader(target);
  send('a', 'b', 'c', 'd');
  await expect.poll(() => count('sent')).toBe(3);
  expect(target.messages).toEqual(['a', 'a', 'b', 'c', 'd']);
  expect([await count('failed'), await count('dropped')]).toEqual([1, 1]);
});

test('while nothing is taken, the oldest alerts make room', async () => {
  const { send, count } = leader(await receiver(() => new Promise(() => {})));
  await send(...Array.from({ length: MAX_QUEUED + 7 }, (_, index) => `id${index}`));
  expect(await count('dropped')).toBe(7);
});

test('the next leader sends only what is new', async () => {
  const api = new MemoryApi();
  const target = await receiver();
  const first = leader(target, api.client());
  first.send('a', 'b', 'a');
  await expect.poll(() => first.count('sent')).toBe(2);
  await first.stop();

  leader(target, api.client()).send('a', 'b', 'c');
  await expect.poll(() => target.messages).toEqual(['a', 'b', 'c']);
});

test('what was owed is sent by the next leader, though it no longer stands', async () => {
  const api = new MemoryApi();
  const first = leader(await receiver(() => 503), api.client());
  await first.send('a', 'b');
  first.alerts.end('a');
  await first.send('c');
  await first.stop();

  const target = await receiver();
  await leader(target, api.client()).send('b', 'c', 'd');
  await expect.poll(() => target.messages).toEqual(['a', 'b', 'c', 'd']);
});

test('a full record fits a ConfigMap, keeps what has ended, and calls nothing told that it has lost', () => {
  const ids = Array.from({ length: MAX_TOLD }, (_, index) => `${index}`.padStart(16, '0'));
  const owed = ['ended', ...ids.slice(0, MAX_QUEUED - 1)].map((id) => ({ ...alert(id), message: 'é\n'.repeat(512) }));
  const data = formatAlertLists({
    told: new Map(ids.map((id) => [id, 'findings'])),
    owed: new Map(owed.map((one) => [one.token, one])),
  });
  expect(Buffer.byteLength(Object.values(data).join(''))).toBeLessThan(1024 * 1024);
  const read = readAlertLists({ data });
  expect(read.owed.get('ended')).toEqual(owed[0]);
  expect(owed.filter(({ id }) => read.told.has(id) && !read.owed.has(id))).toEqual([]);
});

test('a damaged line of the record costs only its own alert', () => {
  const owed = ['{', 'null', '{"id":1}', JSON.stringify(alert('a'))].join('\n');
  expect([...readAlertLists({ data: { owed } }).owed.values()]).toEqual([alert('a')]);
});

test('without rights on its ConfigMap it still alerts, and says what it lacks', async () => {
  const client = new MemoryApi().client();
  client.before = () => Promise.reject(new ApiError(403, { message: 'forbidden' }));
  const target = await receiver();
  const { send, log } = leader(target, client);
  send('a');
  await expect.poll(() => target.messages).toEqual(['a']);
  expect(log.problems[0]).toMatch(/ConfigMap alerts.*forbidden/);
});
