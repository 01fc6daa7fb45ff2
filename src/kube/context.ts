import { flag, listOf, map, shape, text, type ViewOf } from '../flux/view.js';

export const clusterEntry = shape({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: listOf(shape({ name: text, extension: map })),
});

export const userEntry = shape({
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'auth-provider': shape({ name: text, config: shape({ 'id-token': text }) }),
  exec: map,
  as: text,
  'as-uid': text,
  'as-groups': listOf(text),
  'as-user-extra': map,
});

export type ClusterEntry = ViewOf<typeof clusterEntry>;
export type UserEntry = ViewOf<typeof userEntry>;

/** A cluster and a user, as a kubeconfig writes them, with their paths made absolute. */
export interface KubeContext {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly server: URL;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
}

/** A URL writes an IPv6 address in brackets and leaves a default port out; a socket wants neither. */
export function addressOf({ protocol, hostname, port }: URL): { host: string; port: number } {
  const defaultPort = { 'https:': 443, 'http:': 80 }[protocol] ?? 1080;
  return { host: hostname.replace(/^\[|\]$/g, ''), port: port ? Number(port) : defaultPort };
}
