import { readFileSync } from 'node:fs';
import { Agent as HttpAgent } from 'node:http';
import { Agent, type AgentOptions, type RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { type JsonObject, objectAt, stringAt } from '../syntax/json.js';
import { runExecPlugin } from './exec-plugin.js';
import type { KubeContext } from '../cluster/kubeconfig.js';

/** How to reach the API server as the user, for now. */
export interface Access {
  readonly agent: HttpAgent;
  readonly authorization: string | undefined;
}

// Token files and client certificates are rotated on disk.
const REREAD_MS = 60_000;
// So that a token does not run out on its way.
const EXPIRY_MARGIN_MS = 5000;
// Below the 60 s after which common load balancers drop an idle connection without a word.
const POOL = { keepAlive: true, timeout: 30_000 };
const CONNECT_TIMEOUT_MS = 15_000;

export class Credentials {
  private current: Promise<Access> | undefined;
  private expires = Infinity;
  private pool: { tls: AgentOptions; agent: HttpAgent } | undefined;

  constructor(private readonly context: KubeContext) {}

  /** Rejects when the kubeconfig names a file that is missing or a key that is unusable. Runs no plugin. */
  async verify(): Promise<void> {
    try {
      const { ca, cert, key } = await this.optionsFor({ ...this.context.user, 'auth-provider': undefined });
      createSecureContext({ ca, cert, key });
    } catch (error) {
      const reason = (error as Error).message;
      throw new Error(`cannot use the credentials of the kubeconfig's context "${this.context.name}": ${reason}`, {
        cause: error,
      });
    }
  }

  get(): Promise<Access> {
    if (Date.now() >= this.expires) this.forget();
    return (this.current ??= this.load().catch((error: unknown) => {
      this.forget();
      throw error;
    }));
  }

  /** After a 401: the next request asks the plugin, or reads the files, again. */
  forget(): void {
    this.current = undefined;
    this.expires = Infinity;
  }

  private async load(): Promise<Access> {
    const { server, cluster, user } = this.context;
    // Like kubectl, send no credentials in the clear.
    if (server.protocol === 'http:') return { agent: new HttpAgent(POOL), authorization: undefined };

    const exec = objectAt(user, 'exec');
    const issued = exec && (await runExecPlugin(exec, cluster));
    const options = await this.optionsFor({ ...user, ...(issued?.token ? { token: issued.token } : {}) });
    const tls: AgentOptions = {
      ca: options.ca,
      cert: stringAt(issued, 'clientCertificateData') ?? options.cert,
      key: stringAt(issued, 'clientKeyData') ?? options.key,
      servername: options.servername,
      rejectUnauthorized: options.rejectUnauthorized ?? true,
    };
    if (!this.pool || !isDeepStrictEqual(this.pool.tls, tls)) {
      const viaProxy = cluster['proxy-url'] ? (options.agent as Agent) : undefined;
      if (viaProxy) Object.assign(viaProxy.options, tls);
      this.pool = { tls, agent: viaProxy ?? new PromptAgent({ ...POOL, ...withoutUndefined(tls) }) };
    }

    const pluginExpiry = Date.parse(stringAt(issued, 'expirationTimestamp') ?? '') - EXPIRY_MARGIN_MS;
    this.expires = issued ? pluginExpiry || Infinity : Date.now() + REREAD_MS;
    const basic = options.auth ? `Basic ${Buffer.from(options.auth).toString('base64')}` : undefined;
    return { agent: this.pool.agent, authorization: stringAt(options.headers, 'Authorization') ?? basic };
  }

  private async optionsFor(user: JsonObject): Promise<RequestOptions> {
    const { cluster, server } = this.context;
    const tokenFile = stringAt(user, 'tokenFile');
    const token = tokenFile ? readFileSync(tokenFile, 'utf8').trim() : user.token;
    const config = new KubeConfig();
    config.loadFromString(
      JSON.stringify({
        clusters: [{ name: 'one', cluster: { ...cluster, server: `https://${server.host}` } }],
        users: [{ name: 'one', user: { ...user, token, exec: undefined } }],
        contexts: [{ name: 'one', context: { cluster: 'one', user: 'one' } }],
        'current-context': 'one',
      }),
    );
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    return options;
  }
}

// An agent's options override a request's, undefined ones too.
function withoutUndefined(options: AgentOptions): AgentOptions {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

/** Gives up on a server that does not answer, where the system would wait for minutes. */
class PromptAgent extends Agent {
  override createConnection(...args: Parameters<Agent['createConnection']>): Duplex | null | undefined {
    const socket = super.createConnection(...args);
    const giveUp = (): unknown => socket?.destroy(new Error(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`));
    const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS).unref();
    socket?.once('secureConnect', () => clearTimeout(timer));
    return socket;
  }
}
