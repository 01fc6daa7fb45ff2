import { once } from 'node:events';
import { createServer as httpServer } from 'node:http';
import { createServer as httpsServer } from 'node:https';
import { connect, createServer as tcpServer } from 'node:net';
import { pipeline } from 'node:stream';

/**
 * A proxy of the scheme `http`, `https` or `socks5`. Whatever host is asked for, it connects to this port on loopback.
 * `tunnels` holds each `[user:password@]host:port` asked for.
 */
export async function startEgressProxy(scheme, port, keyPair) {
  const tunnels = new Set();

  function join(client, login, target) {
    tunnels.add(login ? `${login}@${target}` : target);
    pipeline(client, connect(port, '127.0.0.1'), client, () => {});
  }

  function onConnect({ url, headers }, client) {
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    join(client, atob(headers['proxy-authorization']?.replace('Basic ', '') ?? ''), url);
  }

  // RFC 1928, for a host name and with no login.
  async function onSocks(client) {
    await once(client, 'data');
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, 'data');
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    join(client, '', `${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
  }

  const server = {
    http: () => httpServer().on('connect', onConnect),
    https: () => httpsServer(keyPair).on('connect', onConnect),
    socks5: () => tcpServer((client) => void onSocks(client).catch(() => client.destroy())),
  }[scheme]();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { address: `127.0.0.1:${server.address().port}`, tunnels, stop: () => void server.close() };
}
