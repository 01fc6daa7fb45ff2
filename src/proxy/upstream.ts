import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import type { ClientRequest, IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { Authorized, Connection, RequestHead } from '../kube/connection.js';
import { endToEndHeaders } from './headers.js';
import { Refusal, type Reply } from './reply.js';

export interface Call extends RequestHead {
  readonly body?: Buffer;
}

/** The connection to the API server, with its failures turned into answers for the proxy's client. */
export class Upstream {
  readonly server: URL;

  constructor(private readonly connection: Connection) {
    this.server = connection.server;
  }

  authorize(headers: OutgoingHttpHeaders): Promise<Authorized> {
    return this.connection.authorize(headers).catch(refuse);
  }

  open(head: RequestHead): Promise<ClientRequest> {
    return this.connection.open(head).catch(refuse);
  }

  async call(call: Call): Promise<Reply> {
    const request = await this.open(call);
    // A connection that breaks during the answer fails the answer too, and is reported from there.
    request.on('error', () => undefined);
    try {
      const [response] = (await once(request.end(call.body), 'response')) as [IncomingMessage];
      return { status: response.statusCode ?? 0, headers: endToEndHeaders(response), body: await buffer(response) };
    } catch (error) {
      throw this.unreachable(error as Error);
    }
  }

  unreachable(error: NodeJS.ErrnoException): Refusal {
    const reason = error.message.trim() || error.code;
    return new Refusal(503, `cannot reach the cluster at ${this.server.origin}: ${reason}`);
  }
}

function refuse(error: Error): never {
  throw new Refusal(503, error.message);
}
