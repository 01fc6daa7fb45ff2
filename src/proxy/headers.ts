import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';

const OF_THE_CONNECTION = ['connection', 'keep-alive', 'transfer-encoding', 'expect', 'host', 'authorization'];

/** Node joins a repeated header with commas, which would turn two impersonated groups into one. */
export function distinctHeaders(message: IncomingMessage): Record<string, string | string[]> {
  return Object.fromEntries(
    Object.entries(message.headersDistinct).map(([name, values = []]) => [
      name,
      values.length > 1 ? values : values.join(),
    ]),
  );
}

/** The headers that belong to the message, and not to its hop or to the proxy's own token. */
export function endToEndHeaders(message: IncomingMessage): OutgoingHttpHeaders {
  const headers = distinctHeaders(message);
  for (const name of OF_THE_CONNECTION) delete headers[name];
  return headers;
}

/** What a kubeconfig user's `as` keys stand for. */
export function impersonationOf(user: JsonObject): OutgoingHttpHeaders {
  const strings = (...path: string[]): string[] => listAt(user, ...path).filter((item) => typeof item === 'string');
  const headers: OutgoingHttpHeaders = {
    'impersonate-user': stringAt(user, 'as'),
    'impersonate-uid': stringAt(user, 'as-uid'),
    'impersonate-group': strings('as-groups'),
  };
  for (const key of Object.keys(objectAt(user, 'as-user-extra') ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = strings('as-user-extra', key);
  }
  return Object.fromEntries(Object.entries(headers).filter(([, value]) => String(value ?? '') !== ''));
}
