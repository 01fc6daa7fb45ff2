import { shape, text } from '../../flux/view.js';
import { identityFields } from '../../flux/views/common.js';
import type { RepositoryFile } from '../../model/build.js';
import type { GapCause } from '../../syntax/cannot-check.js';
import type { JsonObject } from '../../syntax/json.js';
import { fileOf, type Files } from '../files.js';
import { CannotCheck } from '../stop.js';
import { LimitReached, type Tools } from '../tools.js';
import { type Content, MAX_GIT_FILE_MIB } from './content.js';
import { DownloadCache } from './download-cache.js';
import { FetchFailed, Offline, withoutLogins } from './failure.js';
import { fetchGitSource } from './git-source.js';

const asSource = shape({ ...identityFields, spec: shape({ url: text }) }).view;

export interface FetchOptions {
  readonly tools: Tools;
  readonly cacheDir: string;
  readonly offline: boolean;
}

/** The files of a finished GitRepository or OCIRepository, fetched with the user's credentials, or CannotCheck. */
export async function fetchSource(source: JsonObject, options: FetchOptions): Promise<Files> {
  const { kind, metadata, spec } = asSource(source);
  const fetchedFrom = `${kind}/${metadata.namespace}/${metadata.name}`;
  try {
    const { files, links, folders, submodules, tooLarge = [], commit } = await fetchContent(source, options);
    const regular = new Map<string, RepositoryFile>();
    for (const path of [...files.keys(), ...tooLarge]) {
      const read = (): Buffer => files.get(path) ?? notRead(path, fetchedFrom);
      regular.set(path, fileOf({ path, fetchedFrom }, read));
    }
    return { regular, links, commit, folders: new Set(folders), submodules: new Set(submodules) };
  } catch (error) {
    throw cannotFetch(error, spec.url ?? fetchedFrom, `pass --source ${fetchedFrom}=DIR`);
  }
}

function notRead(path: string, source: string): never {
  throw new CannotCheck(
    'limit',
    `${path} is over ${MAX_GIT_FILE_MIB} MiB, and is not fetched; pass --source ${source}=DIR`,
  );
}

/** The error to go on with. Any other than a failed fetch is handed back as it is. */
export function cannotFetch(error: unknown, wanted: string, wayOut: string): unknown {
  if (!(error instanceof FetchFailed || error instanceof LimitReached)) return error;
  const reason = error instanceof LimitReached ? `a tool ${error.message}` : error.message;
  return new CannotCheck(causeOf(error), `${withoutLogins(`cannot fetch ${wanted}: ${reason}`)}; ${wayOut}`);
}

function causeOf(error: FetchFailed | LimitReached): GapCause {
  if (error instanceof LimitReached) return 'machine';
  return error instanceof Offline ? 'offline' : 'fetch';
}

async function fetchContent(source: JsonObject, { tools, cacheDir, offline }: FetchOptions): Promise<Content> {
  const cache = new DownloadCache(cacheDir);
  if (source.kind === 'GitRepository') return fetchGitSource(source, { tools, cache, offline });
  if (source.kind !== 'OCIRepository') throw new FetchFailed('this kind of source is not fetched');
  // Most runs need none of its libraries.
  const { fetchOciSource } = await import('./oci-source.js');
  return fetchOciSource(source, { tools, cache, offline });
}
