import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { splitApiVersion } from '../../flux/kinds.js';
import { append } from '../../syntax/lists.js';
import type { ServedType } from './api-list.js';

// Without a cluster, Helm claims API versions that none has served for years, and can be told of no fewer. This
// stands in for an empty cluster: it answers discovery, and has no objects.

const NOT_FOUND = { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'NotFound', code: 404 };
const VERBS = ['get', 'list'];

export interface EmptyCluster {
  /** As `v1.34.3`. */
  readonly version: string;
  readonly types: readonly ServedType[];
}

/** Serves the cluster on loopback while `use` runs. */
export async function withDiscovery<Result>(
  cluster: EmptyCluster,
  use: (url: string) => Promise<Result>,
): Promise<Result> {
  const server = createServer((request, response) => answer(cluster, request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

function answer({ version, types }: EmptyCluster, request: IncomingMessage, response: ServerResponse): void {
  const send = (status: number, body: unknown, type = 'application/json'): void => {
    response.writeHead(status, { 'content-type': type }).end(JSON.stringify(body));
  };
  const [path = ''] = (request.url ?? '').split('?');
  const [major, minor] = version.slice(1).split('.');
  if (path === '/version') return send(200, { major, minor, gitVersion: version });
  if (path === '/api' || path === '/apis') {
    const own = types.filter(({ apiVersion }) => apiVersion.includes('/') === (path === '/apis'));
    // Helm 3.14 knows only the beta, which has the same form.
    const form = request.headers.accept?.includes(';v=v2;') ? 'v2' : 'v2beta1';
    return send(
      200,
      { apiVersion: `apidiscovery.k8s.io/${form}`, kind: 'APIGroupDiscoveryList', items: groupsOf(own) },
      `application/json;g=apidiscovery.k8s.io;v=${form};as=APIGroupDiscoveryList`,
    );
  }

  // `lookup` asks for one API version in the older way.
  const groupVersion = path.replace(/^\/apis?\//, '');
  const listed = types.filter(({ apiVersion }) => apiVersion === groupVersion);
  if (listed.length === 0) return send(404, NOT_FOUND);
  const resources = listed.map(({ kind, namespaced }) => ({ name: resourceOf(kind), kind, namespaced, verbs: VERBS }));
  send(200, { apiVersion: 'v1', kind: 'APIResourceList', groupVersion, resources });
}

function groupsOf(types: readonly ServedType[]): unknown[] {
  const byVersion = new Map<string, unknown[]>();
  for (const { apiVersion, kind, namespaced } of types) {
    const responseKind = { ...splitApiVersion(apiVersion), kind };
    const scope = namespaced ? 'Namespaced' : 'Cluster';
    append(byVersion, apiVersion, { resource: resourceOf(kind), responseKind, scope, verbs: VERBS });
  }
  const byGroup = new Map<string, unknown[]>();
  for (const [apiVersion, resources] of byVersion) {
    const { group, version } = splitApiVersion(apiVersion);
    append(byGroup, group, { version, resources });
  }
  return [...byGroup].map(([name, versions]) => ({ metadata: { name }, versions }));
}

// Any name does, since every object is absent.
function resourceOf(kind: string): string {
  return `${kind.toLowerCase()}s`;
}
