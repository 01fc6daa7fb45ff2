import { once } from 'node:events';
import { Agent, createServer, request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { DAY_MS, issueLeaf, LOOPBACK_NAMES } from '../../src/tls/certificates.js';

/** A mock in front of the API server. It passes every call on, and lets a test see, hold or answer it first. */
export async function startApiFront(plane) {
  const agent = new Agent({ keepAlive: true, ca: plane.authority.cert });
  const heldWatches = new Map();

  const server = createServer(await issueLeaf(plane.authority, LOOPBACK_NAMES, DAY_MS), async (request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url, plane.url);
    const call = { method, path: url.pathname, body: await text(request).catch(() => '') };
    const isWatch = url.searchParams.has('watch');
    if (!isWatch) front.calls.push(call);

    const answer = isWatch ? undefined : await front.intercept(call);
    if (answer) return response.writeHead(answer.status, answer.headers).end();

    const upstream = httpsRequest(url, { method, headers, agent }, async (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      try {
        for await (const chunk of reply) {
          if (isWatch) await heldWatches.get(call.path.split('/').at(-1));
          response.write(chunk);
        }
        response.end();
      } catch {
        response.destroy();
      }
    });
    upstream.on('error', () => response.destroy()).end(call.body);
    if (isWatch) response.on('close', () => upstream.destroy());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const front = {
    kubeconfig: plane.kubeconfigFor({ token: plane.token }, { server: `https://127.0.0.1:${server.address().port}` }),
    /** All but the watches, as `{ method, path, body }`. */
    calls: [],
    /** Replace it. It may wait, and may return `{ status, headers }` to answer in the API server's place. */
    intercept: () => undefined,
    /** Keeps a resource's watch events back until the returned function is called. */
    holdWatch(plural) {
      let release;
      heldWatches.set(plural, new Promise((resolve) => (release = resolve)));
      return release;
    },
    stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
  return front;
}
