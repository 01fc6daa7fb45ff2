import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import express, { type Request, type RequestHandler, type Response } from 'express';
import type { Logger } from 'pino';
import { holdChart } from '../stamps/pins/chart-hold.js';
import { BadRequest, decodeAdmission, encodeAnswer } from './admission-review.js';
import { BodyReader, type BodyLimits } from './body-reader.js';
import type { Callers } from './callers.js';
import { markUnstamped, refuseUnstamped } from './fail-closed.js';
import type { Reviewer } from './reviewer.js';

// The API server keeps idle connections for 90 s. Closing first would race with its next request.
const KEEP_ALIVE_MS = 120_000;

const TIMEOUTS = {
  keepAliveTimeout: KEEP_ALIVE_MS,
  handshakeTimeout: 10_000,
  headersTimeout: 10_000,
  // For a body that is dropped unread. One that is read has the shorter limits of `BodyReader`.
  requestTimeout: 60_000,
  connectionsCheckingInterval: 2000,
};

export interface WebhookOptions extends Partial<BodyLimits> {
  /** Without it, any caller may have a write stamped. */
  readonly callers?: Callers;
}

type Answer = (body: Buffer) => string | Promise<string>;

export interface WebhookServer {
  readonly server: Server;
  /** From now on each answer ends its connection, so that the API server moves to another replica. */
  drain(): void;
}

/** It has no certificate until `server.setSecureContext` gives it one. */
export function createWebhookServer(reviewer: Reviewer, log: Logger, options: WebhookOptions = {}): WebhookServer {
  const { callers, ...limits } = options;
  const bodies = new BodyReader(limits);
  let draining = false;
  const send = (response: ServerResponse, status: number, body: string): void => {
    if (draining) response.setHeader('connection', 'close');
    response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) });
    response.end(body);
  };
  const refuse = (request: IncomingMessage, response: ServerResponse, error: unknown): void => {
    const known = error instanceof BadRequest;
    const { status, message } = known ? error : { status: 500, message: 'internal error' };
    log[known ? 'warn' : 'error']({ status, err: known ? undefined : error }, message);
    if (status === 405) response.setHeader('allow', 'POST');
    if (status === 408) response.setHeader('connection', 'close');
    if (status === 429) response.setHeader('retry-after', '1');
    request.resume();
    send(response, status, JSON.stringify({ error: message }));
  };

  const handle = (answer: Answer) => async (request: IncomingMessage, response: ServerResponse) => {
    if (request.method !== 'POST') throw new BadRequest('send an AdmissionReview with POST', 405);
    send(response, 200, await bodies.withBody(request, async (body) => answer(body)));
  };
  const validate: Answer = (body) => reviewer.answer('validate', body);
  const stamp: Answer = (body) => reviewer.answer('mutate', body);
  const stampOrMark: Answer = (body) => (callers?.needToken() ? markUnstamped(body) : stamp(body));

  // The router without an application: that swaps the prototypes of each request, which costs more than a review.
  const router = express.Router();
  router.all('/validate', handle(validate));
  router.all('/mutate', handle(stampOrMark));
  router.all('/hold', handle(hold));
  if (callers) {
    const checkToken: RequestHandler = ({ params }, _response, next) =>
      next(callers.token.matches(params[0] ?? '') ? undefined : 'route');
    router.all(/^\/mutate\/(\w+)$/, checkToken, handle(stamp));
    router.all('/unstamped', handle(refuseUnstamped));
  }

  const server = createServer(TIMEOUTS, (request, response) =>
    router(request as Request, response as Response, (error?: unknown) =>
      refuse(request, response, error ?? new BadRequest('the routes are /validate and /mutate', 404)),
    ),
  );
  const drain = (): void => {
    draining = true;
  };
  return { server, drain };
}

/** It uses no cluster, so it needs no token. */
function hold(body: Buffer): string {
  const { uid, statusWrite } = decodeAdmission(body);
  return encodeAnswer(uid, [], statusWrite ? holdChart(statusWrite) : []);
}
