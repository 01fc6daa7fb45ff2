import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAuthority, DAY_MS, issueLeaf } from '../tls/certificates.js';
import { endToEndHeaders } from './headers.js';
import { Identities } from './identity.js';
import { type Forward, passThrough } from './pass-through.js';
import { Refusal, type Reply, send, statusReply } from './reply.js';
import { readBody } from './request-body.js';
import { ReviewedWrite, type WriteParts } from './reviewed-write.js';
import { routeOf, type WriteRoute } from './route.js';
import { tunnel } from './tunnel.js';

/** What a client needs to use the proxy. */
export interface Endpoint {
  readonly url: string;
  readonly ca: string;
  readonly token: string;
}

export interface RunningProxy extends Endpoint {
  /** Lets writes that have begun finish, so that none loses its follow-up. */
  drain(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';
// The keys live only in this process, so they may as well outlast it.
const CERTIFICATE_LIFETIME_MS = 365 * DAY_MS;
// Go's clients keep an idle connection for 90 s, and do not repeat a write that meets a closed one.
const KEEP_ALIVE_MS = 120_000;
const DRAIN_MS = 5000;

export async function startProxy(given: Omit<WriteParts, 'identities'>): Promise<RunningProxy> {
  const { upstream, log } = given;
  const parts = { ...given, identities: new Identities(upstream) };
  const token = randomBytes(32).toString('base64url');
  const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();
  const expected = digestOf(`Bearer ${token}`);
  const lastWrites = new Map<string, Promise<unknown>>();

  // Writes to one object take turns, or each would make the others start again.
  async function review(route: WriteRoute, request: IncomingMessage, response: ServerResponse): Promise<Reply> {
    const { method = '' } = request;
    const headers = endToEndHeaders(request);
    const body = await readBody(request);
    const write = new ReviewedWrite(parts, { route, method, headers, body, abandoned: () => response.destroyed });
    if (method === 'POST') return write.run();
    const reply = (lastWrites.get(route.path) ?? Promise.resolve()).then(() => write.run());
    const done: Promise<unknown> = reply
      .catch(() => undefined)
      .then(() => lastWrites.get(route.path) === done && lastWrites.delete(route.path));
    lastWrites.set(route.path, done);
    return reply;
  }

  async function answer(request: IncomingMessage, response: ServerResponse, forward: Forward): Promise<void> {
    try {
      if (!timingSafeEqual(digestOf(request.headers.authorization ?? ''), expected)) {
        throw new Refusal(401, 'the token is missing or wrong; use the kubeconfig that the proxy made');
      }
      const route = routeOf(request.method ?? '', request.url ?? '');
      if (route && request.headers.upgrade) throw new Refusal(400, 'a write cannot upgrade its connection');
      if (route) send(response, await review(route, request, response));
      else await forward(request, response);
    } catch (error) {
      const { code, message } = error instanceof Refusal ? error : new Refusal(500, String(error));
      // kubectl's discovery drops the text of a Status, so the cause is also printed here.
      if (code >= 500 && !response.destroyed) log(message);
      if (response.headersSent) response.destroy();
      else send(response, statusReply(code, `fluxgate proxy: ${message}`));
    }
  }

  const authority = await createAuthority(CERTIFICATE_LIFETIME_MS);
  const leaf = await issueLeaf(authority, [LOOPBACK], CERTIFICATE_LIFETIME_MS);
  const forward = passThrough(upstream);
  const server = createServer({ ...leaf, keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: 0 });
  server.on('request', (request, response) => void answer(request, response, forward));
  server.on('upgrade', (request: IncomingMessage, _socket, head: Buffer) => {
    const { socket } = request;
    socket.on('error', () => socket.destroy()).unshift(head);
    // For every answer but the switch itself.
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.assignSocket(socket);
    response.on('finish', () => socket.destroySoon());
    void answer(request, response, () => tunnel(upstream, request, response));
  });
  await once(server.listen(0, LOOPBACK), 'listening');

  return {
    url: `https://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    ca: authority.cert,
    token,
    async drain() {
      server.close();
      await Promise.race([Promise.all(lastWrites.values()), sleep(DRAIN_MS)]);
    },
  };
}
