import { type IncomingMessage, request as httpRequest } from 'node:http';
import { Agent, request as httpsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { KubeConfig, Watch } from '@kubernetes/client-node';
import { withRetries } from '../kube/retry-after.js';
import { isObject, type JsonObject, stringAt } from '../syntax/json.js';
import { loadContext } from './kubeconfig.js';

const DEFAULT_TIMEOUT_MS = 15_000;
// Tokens and client certificates are rotated on disk.
const CREDENTIALS_TTL_MS = 30_000;

export const MERGE_PATCH = 'application/merge-patch+json';

export class ApiError extends Error {
  constructor(
    readonly code: number,
    readonly status?: JsonObject,
  ) {
    super(stringAt(status, 'message') ?? `the API server answered ${code}`);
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
}

export function podConfig(): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}

/** Without a file, the kubeconfig that kubectl would use. */
export function fileConfig(file: string | undefined): KubeConfig {
  const { name, namespace, server, cluster, user } = loadContext(file, undefined);
  // The library knows a token file only as a provider.
  const provider = user.tokenFile && { 'auth-provider': { name: 'tokenFile', config: { tokenFile: user.tokenFile } } };
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      clusters: [{ name, cluster: { ...cluster, server } }],
      users: [{ name, user: { ...user, ...(provider as JsonObject | undefined) } }],
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      'current-context': name,
    }),
  );
  return config;
}

/** JSON calls over kept-alive connections; the library's own clients shake hands anew for each call. */
export class ApiClient {
  readonly namespace: string;
  private readonly server: string;
  private readonly agent = new Agent({ keepAlive: true, timeout: 60_000 });
  private credentials?: { options: RequestOptions; expires: number };

  constructor(private readonly config: KubeConfig) {
    this.server = (config.getCurrentCluster()?.server ?? '').replace(/\/$/, '');
    this.namespace = config.getContextObject(config.getCurrentContext())?.namespace ?? 'default';
  }

  async call(method: string, path: string, options: CallOptions = {}): Promise<JsonObject> {
    const url = new URL(this.server + path);
    for (const [key, value] of Object.entries(options.query ?? {})) if (value) url.searchParams.set(key, value);
    const signal = options.signal ?? AbortSignal.timeout(DEFAULT_TIMEOUT_MS);
    const send = async (): ReturnType<ApiClient['send']> =>
      this.send(method, url, { ...options, signal }, await this.authenticate());
    const { response, body } = await withRetries(send, signal);
    const code = response.statusCode ?? 0;
    const answer = parseObject(body);
    if (code === 401) this.credentials = undefined;
    if (code >= 300) throw new ApiError(code, answer);
    if (!answer) throw new Error(`the answer to ${method} ${path} is not a JSON object`);
    return answer;
  }

  /** Undefined on 404. */
  find(path: string, options?: CallOptions): Promise<JsonObject | undefined> {
    return this.call('GET', path, options).catch((error: unknown) => {
      if (!hasCode(error, 404)) throw error;
      return undefined;
    });
  }

  /** Resolves when the server ends the watch; rejects on an error and on the signal. */
  watch(
    path: string,
    { query = {}, accept = 'application/json', signal }: CallOptions,
    onEvent: (type: string, object: JsonObject) => void,
  ): Promise<void> {
    return new Promise((resolve, reject) => {
      let agent: Agent | undefined;
      const finish = (error?: Error | null): void => {
        signal?.removeEventListener('abort', abort);
        // Until the headers arrive the library gives no way to abort, so the connection is cut from below.
        agent?.destroy();
        if (!error) resolve();
        else reject('statusCode' in error ? new ApiError(Number(error.statusCode)) : error);
      };
      const abort = (): void => finish(signal?.reason as Error);
      const config = Object.assign(Object.create(this.config) as KubeConfig, {
        getCurrentCluster: () => ({ ...this.config.getCurrentCluster(), server: this.server }),
        applyToFetchOptions: async () => {
          const init = await this.config.applyToFetchOptions({ headers: { accept } });
          signal?.throwIfAborted();
          agent = init.agent as Agent;
          return init;
        },
      });
      const receive = (type: string, object: JsonObject): void => {
        try {
          if (type === 'ERROR') throw new ApiError(Number(object.code), object);
          if (!signal?.aborted) onEvent(type, object);
        } catch (error) {
          finish(error as Error);
        }
      };
      signal?.addEventListener('abort', abort);
      new Watch(config).watch(path, query, receive, finish).catch(finish);
    });
  }

  private async authenticate(): Promise<RequestOptions> {
    if (this.credentials && this.credentials.expires > Date.now()) return this.credentials.options;
    const options: RequestOptions = {};
    await this.config.applyToHTTPSOptions(options);
    if (this.server.startsWith('https:') && !this.config.getCurrentCluster()?.proxyUrl) options.agent = this.agent;
    this.credentials = { options, expires: Date.now() + CREDENTIALS_TTL_MS };
    return options;
  }

  private send(
    method: string,
    url: URL,
    options: CallOptions,
    base: RequestOptions,
  ): Promise<{ response: IncomingMessage; body: string }> {
    const { accept = 'application/json', contentType = 'application/json' } = options;
    const payload = options.body === undefined ? undefined : JSON.stringify(options.body);
    const headers = {
      ...(base.headers as Record<string, string>),
      accept,
      'user-agent': 'fluxgate',
      ...(payload && { 'content-type': contentType, 'content-length': Buffer.byteLength(payload) }),
    };
    const signal = options.signal ?? AbortSignal.timeout(DEFAULT_TIMEOUT_MS);
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void =>
        reject(signal.aborted ? new Error('the API server did not answer in time') : error);
      const start = url.protocol === 'http:' ? httpRequest : httpsRequest;
      const request = start(url, { ...base, method, headers, signal }, (response) => {
        text(response).then((body) => resolve({ response, body }), fail);
      });
      request.on('error', (error: NodeJS.ErrnoException) => {
        // The server closed an idle connection just as it was taken. Every call here is safe to repeat.
        if (request.reusedSocket && error.code === 'ECONNRESET')
          resolve(this.send(method, url, { ...options, signal }, base));
        else fail(error);
      });
      request.end(payload);
    });
  }
}

function parseObject(body: string): JsonObject | undefined {
  try {
    const parsed: unknown = JSON.parse(body);
    return isObject(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}
