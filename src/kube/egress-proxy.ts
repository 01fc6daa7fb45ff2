import { BlockList, isIP } from 'node:net';
import { addressOf, type KubeContext } from './context.js';

const SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];
const LOOPBACK = ['127.0.0.0/8', '::1/128'];

/** The proxy on the way to the API server: the kubeconfig's, or else the environment's by Go's rules. */
export function egressProxyOf({ server, cluster }: KubeContext): URL | undefined {
  const configured = cluster['proxy-url'];
  return configured ? parseProxy(configured, 'proxy-url') : proxyOfEnvironment(server);
}

/** The one that a Go program, such as kubectl or helm, would take. */
export function proxyOfEnvironment(server: URL): URL | undefined {
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = fromEnvironment(variable);
  const { host, port } = addressOf(server);
  if (!proxy || host === 'localhost') return undefined;
  const exceptions = [...LOOPBACK, ...fromEnvironment('NO_PROXY').toLowerCase().split(',')];
  if (exceptions.some((entry) => covers(entry.trim(), host, port))) return undefined;
  return parseProxy(proxy, variable);
}

function fromEnvironment(name: string): string {
  return process.env[name] || process.env[name.toLowerCase()] || '';
}

function parseProxy(text: string, source: string): URL {
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  // The text is not quoted, as it may hold a password.
  if (!url || !SCHEMES.includes(url.protocol)) throw new Error(`${source} is not an http, https or socks5 URL`);
  return url;
}

/** Whether one entry of NO_PROXY is meant for this server. */
function covers(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInRange(host, network, Number(bits));

  const withPort = /^\[(.+)\]:(\d*)$/.exec(entry) ?? /^([^:]*):(\d*)$/.exec(entry);
  const [, name = entry, onlyPort] = withPort ?? [];
  if (name === '' || (onlyPort && Number(onlyPort) !== port)) return false;
  if (isIP(host)) return isInRange(host, name);
  // `.example.com` and `*.example.com` leave out example.com itself.
  if (/^\*?\./.test(name)) return host.endsWith(name.replace(/^\*/, ''));
  return host === name || host.endsWith(`.${name}`);
}

/** Without `bits`, the range is the one address. */
function isInRange(host: string, network: string, bits?: number): boolean {
  if (!isIP(host) || isIP(host) !== isIP(network)) return false;
  const family = isIP(host) === 4 ? 'ipv4' : 'ipv6';
  const allBits = family === 'ipv4' ? 32 : 128;
  if (bits !== undefined && bits > allBits) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? allBits, family);
  return range.check(host, family);
}
