import { type Kind, KINDS, REVIEWED } from '../flux/kinds.js';
import { Refusal } from './reply.js';

/** A write to one of the reviewed kinds. */
export interface WriteRoute {
  readonly kind: Kind;
  readonly namespace: string;
  /** In its plain spelling. Every call of the review goes here, so what is reviewed is what is written. */
  readonly path: string;
  readonly query: URLSearchParams;
}

const WRITES = ['POST', 'PUT', 'PATCH'];

/** Undefined for a request that passes through. Throws for a write whose path servers could read in different ways. */
export function routeOf(method: string, url: string): WriteRoute | undefined {
  if (!url.startsWith('/')) throw new Refusal(400, 'the request target must be a path');
  if (!WRITES.includes(method)) return undefined;

  const [written = '', ...query] = url.split('?');
  const steps = decode(written)
    .split('/')
    .filter((step) => step !== '' && step !== '.');
  if (steps.includes('..') || written.includes('#'))
    throw new Refusal(400, 'the path of a write cannot hold ".." or "#"');

  const [root, group, version, scope, namespace = '', plural, name, ...subresource] = steps;
  const kind = KINDS.find((known) => REVIEWED[known].group === group && steps.includes(REVIEWED[known].plural, 3));
  if (root !== 'apis' || !kind) return undefined;

  const path = `/${steps.map(encodeURIComponent).join('/')}`;
  const target = KINDS.find((known) => REVIEWED[known].group === group && REVIEWED[known].plural === plural);
  const isNamespaced = version !== undefined && scope === 'namespaces';
  if (isNamespaced && target && subresource.length === 0 && (name === undefined) === (method === 'POST')) {
    return { kind: target, namespace, path, query: readQuery(query.join('?')) };
  }
  // The API server takes `name//status` for the object itself, so only a plain spelling may pass unreviewed.
  if (path === written) return undefined;
  throw new Refusal(400, `the path of this write is ambiguous; write ${path}`);
}

/** As Go, which drops a pair with a semicolon or a malformed percent-encoding. */
function readQuery(query: string): URLSearchParams {
  const pairs = query.split('&').filter((pair) => !/;|%(?![\da-f]{2})/i.test(pair));
  return new URLSearchParams(pairs.join('&'));
}

function decode(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    throw new Refusal(400, 'the path has a malformed percent-encoding');
  }
}
