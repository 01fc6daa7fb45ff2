import { addAbortListener, once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { map, shape, text } from '../flux/view.js';
import type { JsonObject } from '../syntax/json.js';
import { pause } from './backoff.js';
import { Connection } from './connection.js';
import type { KubeContext } from './context.js';
import { parseObject } from './objects.js';

const DEFAULT_TIMEOUT_MS = 15_000;
const TIMED_OUT = 'the API server did not answer in time';
// As in client-go.
const MAX_RETRIES = 10;
// Node fires a longer timer at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

export const MERGE_PATCH = 'application/merge-patch+json';

export const asStatus = shape({ message: text, details: shape({ name: text }) }).view;
const asWatchEvent = shape({ type: text, object: map }).view;

export class ApiError extends Error {
  constructor(
    readonly code: number,
    readonly status?: JsonObject,
  ) {
    super(asStatus(status).message ?? `the API server answered ${code}`);
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export interface CallOptions {
  readonly query?: Record<string, string | undefined>;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly accept?: string;
  readonly signal?: AbortSignal;
  /** Gets the answer's `Warning` headers, joined, also when it is a refusal. */
  readonly onWarning?: (header: string) => void;
}

type Answer = { response: IncomingMessage; body: JsonObject | undefined };

/** Calls and watches, in JSON. */
export class ApiClient {
  readonly namespace: string;
  private readonly connection: Connection;

  constructor(context: KubeContext) {
    this.connection = new Connection(context);
    this.namespace = context.namespace || 'default';
  }

  async call(method: string, path: string, options: CallOptions = {}): Promise<JsonObject> {
    // A plugin may wait for its user to log in, which the default timeout must not cut short.
    if (!options.signal) await this.connection.authorize({});
    const signal = options.signal ?? AbortSignal.timeout(DEFAULT_TIMEOUT_MS);
    for (let retries = 0; ; retries += 1) {
      const { response, body } = await this.exchange(method, path, { ...options, signal });
      const { statusCode = 0, headers } = response;
      if (headers.warning) options.onWarning?.(headers.warning);
      if (statusCode < 300 && body) return body;
      if (statusCode < 300) throw new Error(`the answer to ${method} ${path} is not a JSON object`);

      const refusal = new ApiError(statusCode, body);
      const waitMs = requestedWaitMs(response);
      if (waitMs === undefined || retries === MAX_RETRIES) throw refusal;
      await pause(waitMs, signal);
      // The server's refusal tells the caller more than a timeout would.
      if (signal.aborted) throw refusal;
    }
  }

  /** Undefined on 404. */
  find(path: string, options?: CallOptions): Promise<JsonObject | undefined> {
    return this.call('GET', path, options).catch((error: unknown) => {
      if (!hasCode(error, 404)) throw error;
      return undefined;
    });
  }

  /** Resolves when the server ends the watch; rejects on an error and on the signal. */
  async watch(path: string, options: CallOptions, onEvent: (type: string, object: JsonObject) => void): Promise<void> {
    try {
      const response = await this.send('GET', path, { ...options, query: { ...options.query, watch: 'true' } });
      const { statusCode = 0 } = response;
      if (statusCode >= 300) throw new ApiError(statusCode, await bodyOf(response));
      for await (const line of linesOf(response)) {
        options.signal?.throwIfAborted();
        const { type = '', object } = asWatchEvent(parseObject(line));
        if (!object) throw new Error(`the watch of ${path} sent something that is not an event`);
        if (type === 'ERROR') throw new ApiError(Number(object.code), object);
        onEvent(type, object);
      }
    } finally {
      // Its reason says more than the broken connection does.
      options.signal?.throwIfAborted();
    }
  }

  private async exchange(method: string, path: string, options: CallOptions): Promise<Answer> {
    try {
      const response = await this.send(method, path, options);
      return { response, body: await bodyOf(response) };
    } catch (error) {
      throw options.signal?.aborted ? new Error(TIMED_OUT) : error;
    }
  }

  /** Resolves when the answer's headers have come. */
  private async send(method: string, path: string, options: CallOptions): Promise<IncomingMessage> {
    const { query = {}, accept = 'application/json', contentType = 'application/json', signal } = options;
    const url = new URL(this.connection.server.origin + path);
    for (const [key, value] of Object.entries(query)) if (value) url.searchParams.set(key, value);
    const payload = options.body === undefined ? undefined : Buffer.from(JSON.stringify(options.body));
    const headers = {
      accept,
      'user-agent': 'fluxgate',
      ...(payload && { 'content-type': contentType, 'content-length': payload.length }),
    };

    const head = { method, path: url.pathname + url.search, headers, signal };
    // A request notices its signal only once it has credentials and a socket.
    const request = await unlessAborted(this.connection.open(head), signal);
    // A connection that breaks during the answer fails the answer too, and is reported from there.
    request.on('error', () => undefined);
    try {
      const [response] = (await once(request.end(payload), 'response', { signal })) as [IncomingMessage];
      return response;
    } catch (error) {
      // The server closed an idle connection just as it was taken. Every call here is safe to repeat.
      const wasIdle = request.reusedSocket && (error as NodeJS.ErrnoException).code === 'ECONNRESET';
      if (!wasIdle) throw error;
      return this.send(method, path, options);
    }
  }
}

/** Stops waiting at the signal; the work goes on. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const listener = signal && addAbortListener(signal, () => reject(new Error(TIMED_OUT)));
    void work.then(resolve, reject).finally(() => listener?.[Symbol.dispose]());
  });
}

/** Decoded in one piece: the pieces of a page would otherwise fill the heap while the rest arrives. */
async function bodyOf(response: IncomingMessage): Promise<JsonObject | undefined> {
  const chunks = (await response.toArray()) as Buffer[];
  return parseObject(Buffer.concat(chunks).toString());
}

function requestedWaitMs({ statusCode = 0, headers }: IncomingMessage): number | undefined {
  if (statusCode !== 429 && statusCode < 500) return undefined;
  const seconds = headers['retry-after'] ?? '';
  // HTTP also allows a date, which client-go ignores.
  if (!/^\d+$/.test(seconds)) return undefined;
  return Math.min(Number(seconds) * 1000, MAX_TIMER_MS);
}

// Not `readline`, which also breaks lines at characters that JSON allows in a string.
async function* linesOf(response: IncomingMessage): AsyncGenerator<string> {
  let unfinished = '';
  for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines.filter(Boolean);
  }
}
