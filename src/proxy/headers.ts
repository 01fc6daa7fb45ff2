import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';

const OF_THE_CONNECTION = ['connection', 'keep-alive', 'transfer-encoding', 'expect', 'host', 'authorization'];

/** Node joins a repeated header with commas, which would turn two impersonated groups into one. */
export function distinctHeaders(message: IncomingMessage): Record<string, string | string[]> {
  const headers = Object.entries(message.headersDistinct);
  return Object.fromEntries(headers.map(([name, values = []]) => [name, values.length > 1 ? values : values.join()]));
}

/** The headers that belong to the message, and not to its hop or to the proxy's own token. */
export function endToEndHeaders(message: IncomingMessage): OutgoingHttpHeaders {
  const headers = distinctHeaders(message);
  for (const name of OF_THE_CONNECTION) delete headers[name];
  return headers;
}
