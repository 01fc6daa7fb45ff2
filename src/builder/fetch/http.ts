import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionOptions } from 'node:tls';
import { backoff } from '../../kube/backoff.js';
import type { KubeContext } from '../../kube/context.js';
import { dial } from '../../kube/dial.js';
import { egressProxyOf } from '../../kube/egress-proxy.js';
import { FetchFailed } from './failure.js';

const TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const RETRIES = 3;
const PAUSES = { firstMs: 500, maxMs: 10_000 };

export interface HttpOptions {
  readonly maxMib: number;
  readonly accept?: string;
  /** Sent to the first URL's origin only. */
  readonly authorization?: string;
  /** For the first URL's origin only. */
  readonly tls?: ConnectionOptions;
  /** Makes it a POST, which follows no redirect. */
  readonly form?: URLSearchParams;
}

export interface Answer {
  /** After redirects. */
  readonly url: URL;
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** No connection came about. */
export class Unreachable extends FetchFailed {}

/** A request through the environment's proxy, repeated on 429 and 5xx. Rejects with FetchFailed, but never for a status. */
export async function download(url: URL, options: HttpOptions): Promise<Answer> {
  for (let failure = 0; ; failure++) {
    const answer = await following(url, options);
    const mayPass = answer.status === 429 || answer.status >= 500;
    if (!mayPass || failure === RETRIES) return answer;
    const askedSeconds = Number(answer.headers['retry-after']);
    await sleep(askedSeconds >= 0 ? Math.min(askedSeconds * 1000, PAUSES.maxMs) : backoff(failure, PAUSES));
  }
}

/** An address that a server has named. What began with TLS goes on with it. */
export function nextUrl(location: string, from: URL): URL {
  const url = URL.parse(location, from.href);
  if (url?.protocol === 'https:' || url?.protocol === from.protocol) return url;
  throw new FetchFailed(`${from.host} points to an address that is not https`);
}

async function following(first: URL, options: HttpOptions): Promise<Answer> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const answer = await exchange(
      url,
      url.origin === first.origin ? options : { ...options, authorization: undefined, tls: undefined },
    );
    const { location } = answer.headers;
    if (options.form || !location || !REDIRECTS.includes(answer.status)) return answer;
    url = nextUrl(location, url);
  }
  throw new FetchFailed(`${first.host} redirects more than ${MAX_REDIRECTS} times`);
}

async function exchange(url: URL, options: HttpOptions): Promise<Answer> {
  const socket = await connectTo(url, options.tls);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const asked = request({
      method: options.form ? 'POST' : 'GET',
      path: url.pathname + url.search,
      headers: headersFor(url, options),
      createConnection: () => socket,
      signal,
    });
    // A later error reaches the reader of the body too.
    asked.on('error', () => undefined).end(options.form?.toString());
    const [response] = (await once(asked, 'response')) as [IncomingMessage];
    const body = await readBody(response, options.maxMib);
    return { url, status: response.statusCode ?? 0, headers: response.headers, body };
  } catch (error) {
    const reason = signal.aborted ? `no whole answer within ${TIMEOUT_MS / 1000} s` : (error as Error).message;
    throw new FetchFailed(`${url.host}: ${reason}`);
  } finally {
    socket.destroy();
  }
}

async function connectTo(server: URL, serverTls: ConnectionOptions = {}): ReturnType<typeof dial> {
  try {
    const proxy = egressProxyOf({ server, cluster: {} } as KubeContext);
    const proxyTls = proxy?.protocol === 'https:' ? {} : undefined;
    return await dial({ server, proxy, serverName: undefined, serverTls, proxyTls });
  } catch (error) {
    // OpenSSL's message is a trace, and a name with several addresses has no message at all.
    const { reason, message, code } = error as NodeJS.ErrnoException & { reason?: string };
    throw new Unreachable(`cannot reach ${server.host}: ${reason || message || code}`);
  }
}

function headersFor(url: URL, { accept, authorization, form }: HttpOptions): OutgoingHttpHeaders {
  return {
    host: url.host,
    'user-agent': 'fluxgate',
    ...(accept && { accept }),
    ...(authorization && { authorization }),
    ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
  };
}

async function readBody(response: IncomingMessage, maxMib: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let room = maxMib * 2 ** 20;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    room -= chunk.length;
    if (room < 0) throw new Error(`the answer is over ${maxMib} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    // The parser's message would quote the answer, which may be a token.
    throw new FetchFailed('the server sent something other than JSON');
  }
}
