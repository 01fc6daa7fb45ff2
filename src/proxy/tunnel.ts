import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { endToEndHeaders } from './headers.js';
import type { Upstream } from './upstream.js';

/**
 * Carries an upgraded connection, as for exec and port-forward. The proxy library does this only for WebSockets, and
 * kubectl and helm also speak SPDY. No byte of the client's goes up before the server has agreed to switch.
 */
export async function tunnel(upstream: Upstream, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method = 'GET', url: path = '/', socket: client } = request;
  const headers = { ...endToEndHeaders(request), connection: 'Upgrade', 'content-length': 0 };
  const outgoing = await upstream.open({ method, path, headers });
  return new Promise((resolve, reject) => {
    client.once('close', () => outgoing.destroy());
    outgoing.on('error', (error) => reject(upstream.unreachable(error)));
    outgoing.on('response', (answer) => {
      response.writeHead(answer.statusCode ?? 502, endToEndHeaders(answer));
      pipeline(answer, response, () => resolve());
    });
    outgoing.on('upgrade', ({ rawHeaders }, server: Socket, head) => {
      const lines = rawHeaders.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
      client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`, 'latin1');
      server.setTimeout(0).unshift(head);
      pipeline(server, client, () => client.destroySoon());
      pipeline(client, server, () => server.destroySoon());
      resolve();
    });
    outgoing.end();
  });
}
