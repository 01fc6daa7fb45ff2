import { createServer, type Server } from 'node:http';
import express from 'express';
import type { Metrics } from './metrics.js';

/** Says what is wrong, or nothing when all is well. */
export type Probe = () => string | undefined;

export function createHealthServer(probes: { healthz: Probe; readyz: Probe }, metrics: Metrics): Server {
  const app = express().disable('x-powered-by').disable('etag');
  for (const [route, probe] of Object.entries(probes)) {
    app.get(`/${route}`, (_request, response) => {
      const problem = probe();
      response.status(problem ? 503 : 200);
      response.type('text').send(`${problem ?? 'ok'}\n`);
    });
  }
  app.get('/metrics', async (_request, response) => {
    response.set('content-type', metrics.registry.contentType).send(await metrics.scrape());
  });
  return createServer(app);
}
