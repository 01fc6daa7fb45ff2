import { type Agent, type ClientRequest, request as httpRequest, type OutgoingHttpHeaders } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Credentials } from './credentials.js';
import { endToEndHeaders, impersonationOf } from './headers.js';
import type { KubeContext } from '../cluster/kubeconfig.js';
import { Refusal, type Reply } from './reply.js';

export interface Call {
  readonly method: string;
  /** With the query, and without the prefix of the server's URL. */
  readonly path: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: Buffer;
}

/** The API server, reached as the user. */
export class Upstream {
  readonly server: URL;
  private readonly impersonation: OutgoingHttpHeaders;

  constructor(
    context: KubeContext,
    private readonly credentials: Credentials,
  ) {
    this.server = context.server;
    this.impersonation = impersonationOf(context.user);
  }

  /** The connection pool, and these headers with the user's credentials added. */
  async authorize(given: OutgoingHttpHeaders): Promise<{ agent: Agent; headers: OutgoingHttpHeaders }> {
    const { agent, authorization } = await this.credentials.get().catch((error: Error) => {
      throw new Refusal(503, error.message);
    });
    // `kubectl --as` replaces the kubeconfig's impersonation.
    const impersonation = given['impersonate-user'] === undefined ? this.impersonation : {};
    return {
      agent,
      headers: { ...impersonation, ...given, host: this.server.host, ...(authorization && { authorization }) },
    };
  }

  /** Starts a request; the caller ends it. */
  async open({ method, path, headers }: Call): Promise<ClientRequest> {
    const start = this.server.protocol === 'http:' ? httpRequest : httpsRequest;
    const prefix = this.server.pathname.replace(/\/$/, '');
    const request = start(this.server, { method, path: prefix + path, ...(await this.authorize(headers)) });
    return request.once('response', ({ statusCode }) => this.observe(statusCode));
  }

  async call(call: Call): Promise<Reply> {
    const request = await this.open(call);
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => reject(this.unreachable(error));
      request.on('error', fail).on('response', (response) => {
        const chunks: Buffer[] = [];
        response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', fail);
        response.on('end', () => {
          resolve({
            status: response.statusCode ?? 0,
            headers: endToEndHeaders(response),
            body: Buffer.concat(chunks),
          });
        });
      });
      request.end(call.body);
    });
  }

  observe(status: number | undefined): void {
    if (status === 401) this.credentials.forget();
  }

  unreachable(error: NodeJS.ErrnoException): Refusal {
    const reason = error.message.trim() || error.code;
    return new Refusal(503, `cannot reach the cluster at ${this.server.origin}: ${reason}`);
  }
}
