import { once } from 'node:events';
import { createServer } from 'node:https';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { ApiClient } from '../../../src/kube/api-client.js';
import { userEntry } from '../../../src/kube/context.js';
import { Informer } from '../../../src/kube/informer.js';
import { Resources } from '../../../src/kube/resources.js';
import { createAuthority, DAY_MS, issueLeaf } from '../../../src/tls/certificates.js';
import { eventually } from '../../support/processes.js';

const GROUP = 'source.toolkit.fluxcd.io';

/** An API server that misbehaves on demand; test:cluster has the real one. It serves one object a page. */
async function setUp(initial = {}) {
  const api = { names: ['a', 'b'], log: [], version: 'v1', lists: 0, faults: [], watches: [], ...initial };
  const objectOf = (name, resourceVersion) => ({
    metadata: { namespace: 'n', name, resourceVersion: `${resourceVersion}` },
  });
  const send = (response, position) =>
    response.write(`${JSON.stringify({ type: 'ADDED', object: objectOf(api.log[position], position + 1) })}\n`);
  api.add = (name) => {
    api.names.push(name);
    api.log.push(name);
    for (const response of api.watches) send(response, api.log.length - 1);
  };

  const authority = await createAuthority(DAY_MS);
  const server = createServer(await issueLeaf(authority, ['127.0.0.1'], DAY_MS), (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'https://127.0.0.1');
    const answer = (body) => response.end(JSON.stringify(body));
    const root = `/apis/${GROUP}/${api.version}`;
    if (pathname === `/apis/${GROUP}`)
      return answer({ versions: ['v9', api.version].map((name) => ({ groupVersion: `${GROUP}/${name}` })) });
    if (pathname === root && api.version) return answer({ resources: [{ name: 'helmcharts' }] });
    if (pathname !== `${root}/helmcharts`) return response.writeHead(404).end('404 page not found');
    if (!searchParams.has('watch')) {
      const page = Number(searchParams.get('continue'));
      if (page === 0) api.lists += 1;
      const metadata = {
        resourceVersion: `${api.log.length}`,
        continue: page + 1 < api.names.length ? `${page + 1}` : '',
      };
      return answer({ metadata, items: [objectOf(api.names[page], 0)] });
    }
    if (api.faults.length > 0) return api.faults.shift()(response);
    response.flushHeaders();
    for (let position = Number(searchParams.get('resourceVersion')); position < api.log.length; position += 1)
      send(response, position);
    api.watches = [response];
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const context = {
    server: new URL(`https://127.0.0.1:${server.address().port}`),
    cluster: { 'certificate-authority-data': btoa(authority.cert) },
    user: userEntry.view({}),
  };
  const informer = new Informer({
    kind: 'HelmChart',
    resources: new Resources(new ApiClient(context)),
    log: pino({ level: 'silent' }),
    times: { watchMs: 600, firstRetryMs: 10, maxRetryMs: 50 },
    reduce: ({ metadata }) => ({ name: metadata.name }),
    onChange() {},
    onSynced() {},
    onContact() {},
  });
  const stop = new AbortController();
  const running = informer.run(stop.signal);
  onTestFinished(async () => {
    stop.abort();
    await running;
    server.close().closeAllConnections();
  });
  const expectNames = (...names) =>
    eventually(() => expect([...informer.all()].map(({ name }) => name)).toEqual(names));
  return { api, informer, expectNames };
}

test.each([
  ['a 429', (response) => response.writeHead(429).end()],
  ['a 500', (response) => response.writeHead(500).end()],
  ['a reset', (response) => response.socket.destroy()],
  ['a line cut short', (response) => response.write('{"type":"ADD', () => response.socket.destroy())],
  ['a stall before the headers', () => {}],
  ['a stall after them', (response) => response.flushHeaders()],
])('a watch resumes after %s, and misses nothing', async (_, fault) => {
  const { api, expectNames } = await setUp({ faults: [fault, fault] });
  await expectNames('a', 'b');
  api.add('c');
  await expectNames('a', 'b', 'c');
  expect([api.faults, api.lists]).toEqual([[], 1]);
});

test.each([
  ['status', (response) => response.writeHead(410).end()],
  ['event', (response) => response.write('{"type":"ERROR","object":{"kind":"Status","code":410}}\n')],
])('a 410 as a %s lists again, and finds what was deleted', async (_, fault) => {
  const { api, expectNames } = await setUp();
  await expectNames('a', 'b');
  api.names = ['b', 'c'];
  api.faults.push(fault);
  await expectNames('b', 'c');
});

test('a kind is picked up when it is installed, and followed to its next version', async () => {
  const { api, informer, expectNames } = await setUp({ version: undefined });
  await eventually(() => expect(informer.synced).toBe(true));
  await expectNames();
  api.version = 'v1beta2';
  await expectNames('a', 'b');
  Object.assign(api, { version: 'v1', names: ['c'] });
  await expectNames('c');
});
