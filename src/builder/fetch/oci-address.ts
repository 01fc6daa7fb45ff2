import { FetchFailed } from './failure.js';

export const DOCKER_HUB = 'index.docker.io';

export interface OciAddress {
  /** With its port, if it has one. */
  readonly host: string;
  readonly repository: string;
}

const HOST = /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?$/i;
const SEGMENT = /^[a-z\d_][a-z\d_.-]*$/;

/** Reads `oci://HOST/REPOSITORY`, with Docker Hub's short forms. */
export function parseOciAddress(url: string): OciAddress {
  const segments = url.slice('oci://'.length).split('/');
  const namesHost = segments.length > 1 && /[.:]/.test(segments[0] ?? '');
  const named = namesHost ? segments.shift() : undefined;
  const host = named === undefined || named === 'docker.io' ? DOCKER_HUB : named;
  const isHost = HOST.test(host) && URL.canParse(`https://${host}`);
  if (!url.startsWith('oci://') || !isHost || !segments.every((segment) => SEGMENT.test(segment))) {
    throw new FetchFailed('the URL is not of the form oci://HOST/REPOSITORY');
  }
  if (host === DOCKER_HUB && segments.length === 1) segments.unshift('library');
  return { host, repository: segments.join('/') };
}
