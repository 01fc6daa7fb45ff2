import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { createProxyServer } from 'http-proxy-3';
import type { Authorized } from '../kube/connection.js';
import { distinctHeaders, endToEndHeaders } from './headers.js';
import { readBody } from './request-body.js';
import type { Upstream } from './upstream.js';

export type Forward = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Streams a request to the API server and its answer back. Rejects when no answer begins. */
export function passThrough(upstream: Upstream): Forward {
  // `toProxy` sends the path as it was written.
  const proxy = createProxyServer({ target: upstream.server, toProxy: true });
  const observers = new WeakMap<IncomingMessage, Authorized['observe']>();
  proxy.on('proxyRes', (answer, request, response) => {
    observers.get(request)?.(answer);
    answer.headers = distinctHeaders(answer);
    // A stream that breaks must not look complete.
    answer.on('error', () => response.destroy());
    // A quiet watch sends its headers and then nothing. The library sets them after this event.
    if (answer.headers['content-length'] === undefined)
      setImmediate(() => response.headersSent || response.flushHeaders());
  });

  return async (request, response) => {
    const { agent, headers, observe } = await upstream.authorize(endToEndHeaders(request));
    observers.set(request, observe);
    let buffer: Readable | undefined;
    if (request.headers['transfer-encoding'] !== undefined) {
      if (request.method === 'DELETE' || request.method === 'OPTIONS') {
        // The library would declare these bodies empty and send them all the same.
        const body = await readBody(request);
        headers['content-length'] = String(body.length);
        buffer = Readable.from([body]);
      } else headers['transfer-encoding'] = 'chunked';
    }
    request.headers = headers as IncomingMessage['headers'];
    if (response.destroyed) return;
    return new Promise((resolve, reject) => {
      response.once('close', resolve);
      proxy.web(request, response, { agent, buffer }, (error) => reject(upstream.unreachable(error)));
    });
  };
}
