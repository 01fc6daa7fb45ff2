import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { createAuthority, DAY_MS, issueLeaf } from '../../src/tls/certificates.js';
import { scratchDir } from './processes.js';

/** An HTTPS server in a cluster's place. It echoes each request as JSON until `handle` is replaced. */
export async function startStubCluster(names = ['127.0.0.1']) {
  const scratch = scratchDir();
  const authority = await createAuthority(DAY_MS);
  const leaf = await issueLeaf(authority, names, DAY_MS);
  const server = createServer({ ...leaf, ca: authority.cert, requestCert: true, rejectUnauthorized: false });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  let files = 0;

  const stub = {
    server,
    authority,
    dir: scratch.path,
    url: `https://127.0.0.1:${server.address().port}`,
    seen: [],
    async echo(request, response) {
      const body = Buffer.concat(await request.toArray()).toString();
      const { method, url, headersDistinct: headers } = request;
      const certificate = request.socket.getPeerCertificate().subjectaltname;
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ method, url, headers, body, certificate }));
    },
    handle: (request, response) => stub.echo(request, response),
    write(name, content, options = {}) {
      writeFileSync(join(scratch.path, name), content, options);
      return join(scratch.path, name);
    },
    kubeconfig(user = { token: 'upstream-token' }, cluster = {}) {
      const config = {
        clusters: [{ name: 'c', cluster: { server: stub.url, 'certificate-authority': 'ca.crt', ...cluster } }],
        users: [{ name: 'u', user }],
        contexts: [{ name: 'stub', context: { cluster: 'c', user: 'u', namespace: 'shop' } }],
        'current-context': 'stub',
      };
      return stub.write(`config-${files++}`, JSON.stringify(config));
    },
    stop() {
      server.close().closeAllConnections();
      scratch.remove();
    },
  };
  stub.write('ca.crt', authority.cert);
  server.on('request', (request, response) => {
    stub.seen.push(`${request.method} ${request.url}`);
    stub.handle(request, response);
  });
  return stub;
}
