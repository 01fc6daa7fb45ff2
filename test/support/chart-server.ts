import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { mustRun, scratchDir } from './processes.js';
import { program } from './programs.js';
import { LOGIN, writeFiles } from './registry.js';

/** An HTTP Helm repository on loopback, made by `helm package` and `helm repo index`. With `login` it asks for LOGIN. */
export async function startChartServer({ login = false } = {}) {
  const scratch = scratchDir();
  const served = join(scratch.path, 'served');
  const helm = (...args) => mustRun(program('helm'), args, { env: { HOME: scratch.path } });
  const requests = [];
  const refusals = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const isLetIn = !login || request.headers.authorization === `Basic ${btoa(`${LOGIN.username}:${LOGIN.password}`)}`;
    const path = join(served, new URL(request.url, 'http://server').pathname);
    if (refusals.length > 0) response.writeHead(refusals.shift(), { 'retry-after': '0' }).end();
    else if (!isLetIn) response.writeHead(401).end();
    else if (existsSync(path)) response.end(readFileSync(path));
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    /** The path of each request so far. */
    requests,
    /** The statuses with which the next requests are answered. */
    refusals,
    /** Packages the chart that these files hold in `app/`, and lists it. */
    async publish(files) {
      const root = mkdtempSync(join(scratch.path, 'chart-'));
      writeFiles(root, files);
      await helm('package', join(root, 'app'), '--destination', served);
      await helm('repo', 'index', served);
    },
    serve: (files) => writeFiles(served, files),
    read: (name) => readFileSync(join(served, name)),
    /** Resolves with the file in which `helm repo add` has left the login. */
    async addToHelm() {
      await helm('repo', 'add', 'test', url, '--username', LOGIN.username, '--password', LOGIN.password);
      return join(scratch.path, '.config/helm/repositories.yaml');
    },
    stop() {
      server.closeAllConnections();
      server.close();
      scratch.remove();
    },
  };
}
