import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import express, { type Request, type Response } from 'express';
import type { Logger } from 'pino';
import { BadRequest } from './admission-review.js';
import type { Reviewer } from './reviewer.js';

// The API server takes 3 MiB for one object; a review holds two, and an envelope.
const MAX_BODY_BYTES = 7 * 1024 * 1024;
// The API server keeps idle connections for 90 s. Closing first would race with its next request.
const KEEP_ALIVE_MS = 120_000;

export interface WebhookServer {
  readonly server: Server;
  /** From now on each answer ends its connection, so that the API server moves to another replica. */
  drain(): void;
}

/** It has no certificate until `server.setSecureContext` gives it one. */
export function createWebhookServer(reviewer: Reviewer, log: Logger): WebhookServer {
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
    request.resume();
    send(response, status, JSON.stringify({ error: message }));
  };

  // The router without an application: that swaps the prototypes of each request, which costs more than a review.
  const router = express.Router();
  for (const phase of ['validate', 'mutate'] as const) {
    router.all(`/${phase}`, async (request: IncomingMessage, response: ServerResponse) => {
      if (request.method !== 'POST') throw new BadRequest('send an AdmissionReview with POST', 405);
      send(response, 200, await reviewer.answer(phase, await readBody(request)));
    });
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
    router(request as Request, response as Response, (error?: unknown) =>
      refuse(request, response, error ?? new BadRequest('the routes are /validate and /mutate', 404)),
    ),
  );
  return { server, drain: () => (draining = true) };
}

function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // The rest of a large body is read and dropped: a client that is still sending would miss an early answer.
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
    });
    request.on('end', () => {
      if (size > MAX_BODY_BYTES) reject(new BadRequest('the body is over 7 MiB', 413));
      else resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks, size));
    });
    request.on('error', () => reject(new BadRequest('the body was cut short')));
  });
}
