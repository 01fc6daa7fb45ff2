import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Alerts, MAX_QUEUED } from '../../../src/controller/alerts.js';
import { SentAlerts } from '../../../src/controller/sent-alerts.js';
import { ApiError } from '../../../src/kube/api-client.js';
import { Metrics } from '../../../src/observe/metrics.js';
import { MemoryApi, memoryLog } from '../../support/memory-api.js';

const involvedObject = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', namespace: 'a', name: 'b' };
const alert = (id) => ({ id, involvedObject, type: 'Warning', reason: 'PolicyFinding', message: id, timestamp: '' });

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
  const sent = new SentAlerts({ client, namespace: 'gate', name: 'alerts', ...parts });
  const alerts = new Alerts({ address, sent, ...parts });
  const count = async (result) =>
    (await parts.metrics.alerts.get()).values.find((one) => one.labels.result === result)?.value;
  return { ...parts, sent, count, send: (...ids) => ids.forEach((id) => alerts.send(alert(id))) };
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
  send(...Array.from({ length: MAX_QUEUED + 7 }, (_, index) => `id${index}`));
  expect(await count('dropped')).toBe(7);
});

test('the next leader sends only what is new', async () => {
  const api = new MemoryApi();
  const target = await receiver();
  const first = leader(target, api.client());
  first.send('a', 'b', 'a');
  await expect.poll(() => first.count('sent')).toBe(2);
  await first.sent.flush();

  leader(target, api.client()).send('a', 'b', 'c');
  await expect.poll(() => target.messages).toEqual(['a', 'b', 'c']);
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
