// Usage: baseline-server.ts floor|no-op CERT_DIR PORT. Both parse the body and admit.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import express from 'express';

const [mode, dir, port] = process.argv.slice(2);
const admit = ({ apiVersion, kind, request }) => ({ apiVersion, kind, response: { uid: request.uid, allowed: true } });

const handlers = {
  floor: express()
    .use(express.json({ limit: '7mb' }))
    .post('/:phase', (request, response) => void response.json(admit(request.body))),
  'no-op': async (request, response) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(admit(await json(request)))),
};
const tls = { cert: readFileSync(`${dir}/tls.crt`), key: readFileSync(`${dir}/tls.key`) };
createServer({ ...tls, keepAliveTimeout: 120_000 }, handlers[mode]).listen(Number(port), '127.0.0.1');
