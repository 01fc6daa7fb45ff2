import { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { type ConnectionOptions, createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../syntax/json.js';
import type { KubeContext } from './context.js';
import { type Credentials, credentialsOf, impersonationOf } from './credentials.js';
import { egressProxyOf } from './egress-proxy.js';
import { runExecPlugin } from './exec-plugin.js';
import { Pool } from './pool.js';
import { systemRoots, trustedBy } from './trust.js';

export interface RequestHead {
  readonly method: string;
  /** With the query, and without the prefix of the server's URL. */
  readonly path: string;
  readonly headers: OutgoingHttpHeaders;
  readonly signal?: AbortSignal;
}

/** What one request needs to be sent as the user. */
export interface Authorized {
  readonly agent: Pool;
  readonly headers: OutgoingHttpHeaders;
  /** To be shown the answer, so that credentials which were refused are renewed. */
  readonly observe: (answer: IncomingMessage) => void;
}

interface Access {
  readonly authorization: string | undefined;
  readonly pems: object;
  readonly pool: Pool;
  expires: number;
}

// Tokens, client certificates and CAs are rotated on disk.
const REREAD_MS = 30_000;
// So that a plugin's token does not run out on its way.
const EXPIRY_MARGIN_MS = 5000;

/** An API server, reached as a context's user and as kubectl would. */
export class Connection {
  readonly server: URL;
  private readonly proxy: URL | undefined;
  private readonly impersonation: OutgoingHttpHeaders;
  private readonly plugin: JsonObject | undefined;
  private access: Access;
  private pluginRun: Promise<Access> | undefined;

  /** Throws when the context contradicts itself or names a file that is unusable. Runs no plugin. */
  constructor(private readonly context: KubeContext) {
    this.server = context.server;
    try {
      this.proxy = egressProxyOf(context);
      this.impersonation = impersonationOf(context.user);
      const credentials = this.readCredentials();
      const needsPlugin = this.isSecure() && !credentials.authorization && !credentials.cert;
      this.plugin = needsPlugin ? context.user.exec : undefined;
      this.access = this.accessWith(credentials, 0);
    } catch (error) {
      throw new Error(`cannot use the context "${context.name}": ${(error as Error).message}`, { cause: error });
    }
  }

  /** Starts a request; the caller ends it. */
  async open({ method, path, signal, headers: given }: RequestHead): Promise<ClientRequest> {
    const { agent, headers, observe } = await this.authorize(given);
    const prefix = this.server.pathname.replace(/\/$/, '');
    return request(this.server, { method, path: prefix + path, agent, headers, signal }).once('response', observe);
  }

  async authorize(given: OutgoingHttpHeaders): Promise<Authorized> {
    if (Date.now() >= this.access.expires) this.access = await this.renew();
    const { access } = this;
    const { pool, authorization } = access;
    return {
      agent: pool,
      headers: { ...this.impersonation, ...given, host: this.server.host, ...(authorization && { authorization }) },
      observe({ statusCode }) {
        if (statusCode === 401) access.expires = 0;
      },
    };
  }

  private renew(): Access | Promise<Access> {
    if (this.plugin) {
      this.pluginRun ??= this.askPlugin(this.plugin).finally(() => {
        this.pluginRun = undefined;
      });
      return this.pluginRun;
    }
    try {
      return this.accessWith(this.readCredentials(), Date.now() + REREAD_MS, this.access);
    } catch {
      // In the middle of a rotation, a file is missing or a key does not fit. The next request looks again.
      return this.access;
    }
  }

  private async askPlugin(plugin: JsonObject): Promise<Access> {
    const { expires, ...credentials } = await runExecPlugin(plugin, this.context.cluster);
    return this.accessWith(credentials, Number.isNaN(expires) ? Infinity : expires - EXPIRY_MARGIN_MS, this.access);
  }

  private readCredentials(): Credentials {
    // Like kubectl, send none in the clear.
    return this.isSecure() ? credentialsOf(this.context.user) : {};
  }

  private accessWith({ authorization, cert, key }: Credentials, expires: number, previous?: Access): Access {
    const { server, cluster } = this.context;
    const pems = { ca: this.isSecure() ? trustedBy(cluster) : systemRoots(), cert, key };
    if (previous && isDeepStrictEqual(previous.pems, pems)) return { ...previous, authorization, expires };

    const trusting = (ca: string[]): ConnectionOptions => ({
      // Go trusts any certificate that it is given; Node would want a chain to a self-signed one.
      secureContext: createSecureContext({ ca, cert, key, allowPartialTrustChain: true }),
      rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    });
    const pool = new Pool({
      server,
      serverName: cluster['tls-server-name'],
      serverTls: trusting(pems.ca),
      proxy: this.proxy,
      proxyTls: this.proxy?.protocol === 'https:' ? trusting([...pems.ca, ...systemRoots()]) : undefined,
    });
    return { authorization, pems, pool, expires };
  }

  private isSecure(): boolean {
    return this.server.protocol === 'https:';
  }
}
