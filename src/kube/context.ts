import type { JsonObject } from '../syntax/json.js';

/** A cluster and a user, as a kubeconfig writes them, with their paths made absolute. */
export interface KubeContext {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly server: URL;
  readonly cluster: JsonObject;
  readonly user: JsonObject;
}

/** A URL writes an IPv6 address in brackets and leaves a default port out; a socket wants neither. */
export function addressOf({ protocol, hostname, port }: URL): { host: string; port: number } {
  const defaultPort = { 'https:': 443, 'http:': 80 }[protocol] ?? 1080;
  return { host: hostname.replace(/^\[|\]$/g, ''), port: port ? Number(port) : defaultPort };
}
