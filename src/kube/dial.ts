import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import * as tls from 'node:tls';
import { SocksClient } from 'socks';
import { addressOf } from './context.js';

/** The way to an API server. */
export interface Route {
  readonly server: URL;
  readonly proxy: URL | undefined;
  /** The name that the server's certificate must have, if not its host's. */
  readonly serverName: string | undefined;
  readonly serverTls: tls.ConnectionOptions;
  readonly proxyTls: tls.ConnectionOptions | undefined;
}

// The system would wait for minutes on a server that does not answer.
const TIMEOUT_MS = 15_000;
// As in client-go, so that a quiet watch notices a dead peer.
const PROBE_AFTER_MS = 30_000;

/** A socket that is ready for HTTP. */
export async function dial({ server, proxy, serverName, serverTls, proxyTls }: Route): Promise<Socket> {
  let socket = connect({
    ...addressOf(proxy ?? server),
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: PROBE_AFTER_MS,
  });
  const timer = setTimeout(() => socket.destroy(new Error(`no connection within ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
  const secure = (name: string, tlsOptions: tls.ConnectionOptions): Promise<unknown> => {
    socket = startTls(socket, name, tlsOptions);
    return once(socket, 'secureConnect');
  };
  try {
    await once(socket, 'connect');
    if (proxy && proxyTls) await secure(addressOf(proxy).host, proxyTls);
    if (proxy) await askForTunnel(socket, proxy, server);
    if (server.protocol === 'https:') await secure(serverName || addressOf(server).host, serverTls);
    return socket;
  } catch (error) {
    socket.destroy();
    if (!proxy) throw error;
    throw new Error(`${(error as Error).message} (through the proxy ${proxy.host})`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

function startTls(socket: Socket, name: string, options: tls.ConnectionOptions): Socket {
  return tls.connect({
    ...options,
    socket,
    // TLS has no place for an address.
    servername: isIP(name) ? undefined : name,
    // Node would take the common name for a host name, and Go does not.
    checkServerIdentity: (_, peer) => tls.checkServerIdentity(name, { ...peer, subject: { ...peer.subject, CN: '' } }),
  });
}

/** The proxy looks up the server's name, which may mean nothing on this side. */
async function askForTunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const destination = addressOf(server);
  const userId = unescape(proxy.username);
  const password = unescape(proxy.password);
  if (proxy.protocol.startsWith('socks')) {
    const socks = { ...addressOf(proxy), type: 5, userId, password } as const;
    await SocksClient.createConnection({ command: 'connect', proxy: socks, destination, existing_socket: socket });
    return;
  }

  const target = `${server.hostname}:${destination.port}`;
  const login = Buffer.from(`${userId}:${password}`).toString('base64');
  const headers = {
    host: target,
    connection: 'keep-alive',
    ...(userId && { 'proxy-authorization': `Basic ${login}` }),
  };
  const asked = request({ method: 'CONNECT', path: target, headers, createConnection: () => socket }).end();
  const [answer] = (await once(asked, 'connect')) as [IncomingMessage];
  if (answer.statusCode !== 200) throw new Error(`no tunnel: ${answer.statusCode} ${answer.statusMessage}`);
}
