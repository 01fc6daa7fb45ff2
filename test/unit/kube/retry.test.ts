import { afterAll, beforeAll, expect, test } from 'vitest';
import { ApiClient } from '../../../src/kube/api-client.js';
import { loadContext } from '../../../src/kube/kubeconfig.js';
import { startStubCluster } from '../../support/stub-cluster.js';

let stub;
beforeAll(async () => void (stub = await startStubCluster()));
afterAll(() => stub?.stop());

/** A client of a server that refuses its first `times` requests. */
function refused(times, code, retryAfter) {
  stub.seen = [];
  stub.handle = (request, response) => {
    if (stub.seen.length > times) return stub.echo(request, response);
    response.writeHead(code, retryAfter === undefined ? {} : { 'retry-after': retryAfter });
    response.end(JSON.stringify({ message: 'slow down' }));
  };
  return new ApiClient(loadContext(stub.kubeconfig()));
}

test.each([429, 500, 503])('a %i with Retry-After is sent again, with its body', async (code) => {
  const answer = await refused(2, code, '0').call('POST', '/api', { body: { a: 1 } });
  expect(answer.body).toBe('{"a":1}');
  expect(stub.seen).toHaveLength(3);
});

test.each([
  [429, undefined],
  [500, undefined],
  [429, 'Fri, 31 Dec 1999 23:59:59 GMT'],
  [409, '0'],
])('a %i with Retry-After %s is final', async (code, retryAfter) => {
  await expect(refused(1, code, retryAfter).call('GET', '/api')).rejects.toMatchObject({ code });
  expect(stub.seen).toHaveLength(1);
});

test('ten retries are the most', async () => {
  await expect(refused(Infinity, 429, '0').call('GET', '/api')).rejects.toMatchObject({ code: 429 });
  expect(stub.seen).toHaveLength(11);
});

// The second is more than a timer can hold.
test.each(['3600', '99999999999'])("the caller's signal ends a wait of %s s with the refusal", async (seconds) => {
  const client = refused(1, 429, seconds);
  const deadline = new AbortController();
  // The signal has one listener for the request, and gets its second when the wait begins.
  const listen = deadline.signal.addEventListener.bind(deadline.signal);
  deadline.signal.addEventListener = (...args) => {
    listen(...args);
    if (stub.seen.length > 0) setTimeout(() => deadline.abort(), 50);
  };
  const call = client.call('GET', '/api', { signal: deadline.signal });
  await expect(call).rejects.toMatchObject({ code: 429, message: 'slow down' });
  expect(stub.seen).toHaveLength(1);
});
