import type { OutgoingHttpHeader, OutgoingHttpHeaders, ServerResponse } from 'node:http';

/** A whole answer, the API server's or the proxy's own. */
export interface Reply {
  readonly status: number;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer;
}

const REASONS = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  409: 'Conflict',
  413: 'RequestEntityTooLarge',
  415: 'UnsupportedMediaType',
  500: 'InternalError',
  503: 'ServiceUnavailable',
};

/** An error that goes to the client as a Kubernetes Status. */
export class Refusal extends Error {
  constructor(
    readonly code: keyof typeof REASONS,
    message: string,
  ) {
    super(message);
  }
}

export function statusReply(code: Refusal['code'], message: string): Reply {
  const reason = REASONS[code];
  const status = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, code };
  return { status: code, headers: { 'content-type': 'application/json' }, body: Buffer.from(JSON.stringify(status)) };
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** Adds `Warning` headers, except those that an installed webhook has already given. */
export function withWarnings(reply: Reply, lines: readonly string[]): Reply {
  // Node writes a header's characters as single bytes, and kubectl reads UTF-8.
  const encode = (line: string): string => Buffer.from(`299 - "${line.replace(/["\\]/g, '\\$&')}"`).toString('latin1');
  const given = [reply.headers.warning ?? []].flat();
  const warning = [...new Set([...given, ...lines.map(encode)])];
  const headers: NodeJS.Dict<OutgoingHttpHeader> = { ...reply.headers, warning };
  return { ...reply, headers };
}

export function send(response: ServerResponse, { status, headers, body }: Reply): void {
  response.writeHead(status, { ...headers, 'content-length': body.length }).end(body);
}
