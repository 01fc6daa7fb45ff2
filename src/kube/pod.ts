import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { clusterEntry, type KubeContext, userEntry } from './context.js';
import { readIfPossible } from './files.js';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The pod's own cluster and service account; undefined outside a pod. */
export function podContext(folder = SERVICE_ACCOUNT): KubeContext | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const existing = (name: string): string | undefined => [join(folder, name)].find(existsSync);
  const tokenFile = existing('token');
  if (!host || !port || !tokenFile) return undefined;

  const server = isIPv6(host) ? `https://[${host}]:${port}` : `https://${host}:${port}`;
  return {
    name: 'in-cluster',
    namespace: readIfPossible(join(folder, 'namespace')).trim(),
    server: new URL(server),
    cluster: clusterEntry.view({ server, 'certificate-authority': existing('ca.crt') }),
    user: userEntry.view({ tokenFile }),
  };
}
