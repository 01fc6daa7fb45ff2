import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';
import type { SecureContextOptions } from 'node:tls';
import type Undici from 'undici';
import { proxyOfEnvironment } from '../../kube/egress-proxy.js';
import { FetchFailed } from './failure.js';

const TIMEOUT_MS = 120_000;
const MAX_REDIRECTS = 10;
const RETRIES: Undici.RetryHandler.RetryOptions = {
  maxRetries: 3,
  maxTimeout: 10_000,
  methods: ['GET', 'HEAD', 'POST'],
  statusCodes: [429, ...Array.from({ length: 100 }, (_, last) => 500 + last)],
  // A host that is down would cost every one of its charts the pauses.
  errorCodes: [],
  throwOnError: false,
};

export interface HttpOptions {
  readonly maxMib: number;
  readonly accept?: string;
  /** Asks for the headers alone. */
  readonly isHead?: boolean;
  /** Sent to the first URL's origin only. By default it is the URL's own login, as in Go. */
  readonly authorization?: string;
  /** For the first URL's origin only. */
  readonly tls?: SecureContextOptions;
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

/** No answer began. */
export class Unreachable extends FetchFailed {}

/** A request through the environment's proxy, repeated on 429 and 5xx. Rejects with FetchFailed, but never for a status. */
export async function download(url: URL, options: HttpOptions): Promise<Answer> {
  // Loading it takes a tenth of a second, which a run that fetches nothing must not pay.
  const { default: undici } = await import('undici');
  const { accept, authorization = loginIn(url), form, isHead, maxMib, tls } = options;
  let last = url;
  const agent = new undici.Agent({
    factory(origin) {
      last = nextUrl(String(origin), last);
      return routeTo(last, last.origin === url.origin ? tls : undefined, undici);
    },
  });
  const { retry, redirect } = undici.interceptors;
  const dispatcher = agent.compose(retry(RETRIES), redirect({ maxRedirections: form ? 0 : MAX_REDIRECTS }));
  const headers = {
    'user-agent': 'fluxgate',
    accept,
    authorization,
    'content-type': form && 'application/x-www-form-urlencoded',
  };
  const reading = isHead ? 'HEAD' : 'GET';
  const request = { dispatcher, headers, method: form ? 'POST' : reading, body: form?.toString() };

  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  deadline.onabort = () => void agent.destroy();
  let response: Undici.Dispatcher.ResponseData | undefined;
  try {
    response = await undici.request(url, request);
    const { history = [] } = (response.context ?? {}) as { history?: URL[] };
    if (history.length > MAX_REDIRECTS && response.headers.location)
      throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
    const body = await readBody(response.body, maxMib);
    return { url: history.at(-1) ?? url, status: response.statusCode, headers: response.headers, body };
  } catch (error) {
    if (error instanceof FetchFailed) throw error;
    if (deadline.aborted) throw new FetchFailed(`${last.host}: no whole answer within ${TIMEOUT_MS / 1000} s`);
    // OpenSSL's message is a trace, and a name with several addresses has no message at all.
    const { reason, message, code } = error as NodeJS.ErrnoException & { reason?: string };
    if (message.startsWith('Redirect loop')) throw new FetchFailed(`${last.host}: it redirects in a loop`);
    if (response) throw new FetchFailed(`${last.host}: ${message}`);
    throw new Unreachable(`cannot reach ${last.host}: ${reason || message || code}`);
  } finally {
    deadline.onabort = null;
    await agent.destroy();
  }
}

/** An address that a server has named. What began with TLS goes on with it. */
export function nextUrl(location: string, from: URL): URL {
  const url = URL.parse(location, from.href);
  if (url?.protocol === 'https:' || url?.protocol === from.protocol) return url;
  throw new FetchFailed(`${from.host} points to an address that is not https`);
}

export function basicOf(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function loginIn({ username, password }: URL): string | undefined {
  return username || password ? basicOf(unescape(username), unescape(password)) : undefined;
}

function routeTo(server: URL, tls: HttpOptions['tls'], { Pool, ProxyAgent }: typeof Undici): Undici.Dispatcher {
  const proxy = proxyOfEnvironment(server);
  if (!proxy) return new Pool(server.origin, { connect: tls });
  // undici knows socks5h only as socks5, and sends a name without a password only if told to.
  const uri = `${proxy.protocol.replace('5h', '5')}//${proxy.host}`;
  const login = { username: unescape(proxy.username), password: unescape(proxy.password) };
  return new ProxyAgent({ uri, requestTls: tls, ...(login.username && { ...login, token: loginIn(proxy) }) });
}

async function readBody(body: AsyncIterable<Buffer>, maxMib: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let room = maxMib * 2 ** 20;
  for await (const chunk of body) {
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
