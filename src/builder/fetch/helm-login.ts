import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { flag, listOf, shape, text } from '../../flux/view.js';
import { yamlToJson } from '../../syntax/go-yaml/to-json.js';
import type { Tools } from '../tools.js';
import { FetchFailed } from './failure.js';
import { basicOf } from './http.js';

const asRepositories = shape({
  repositories: listOf(
    shape({
      url: text,
      username: text,
      password: text,
      pass_credentials_all: flag,
      caFile: text,
      certFile: text,
      keyFile: text,
    }),
  ),
}).view;

export interface RepositoryLogin {
  readonly authorization: string | undefined;
  /** The user lets it go to any host that the index names. */
  readonly isForAllHosts: boolean;
  readonly tls: ConnectionOptions;
}

/** A file of Helm's own configuration. */
export function helmConfigPath(name: string): string {
  const { HELM_CONFIG_HOME, XDG_CONFIG_HOME, APPDATA = '' } = process.env;
  const usual: Partial<Record<string, string>> = { darwin: join(homedir(), 'Library/Preferences'), win32: APPDATA };
  const home = XDG_CONFIG_HOME || usual[process.platform] || join(homedir(), '.config');
  return join(HELM_CONFIG_HOME || join(home, 'helm'), name);
}

/** What `helm repo add` left for this URL. */
export function helmLogin(url: string, tools: Tools): RepositoryLogin {
  if (!tools.usesLogins) return { authorization: undefined, isForAllHosts: false, tls: {} };
  const path = process.env.HELM_REPOSITORY_CONFIG || helmConfigPath('repositories.yaml');
  const bare = (written = ''): string => written.replace(/\/+$/, '');
  try {
    const { repositories } = asRepositories(existsSync(path) ? yamlToJson(readFileSync(path, 'utf8')) : {});
    const entry = repositories.find((repository) => bare(repository.url) === bare(url));
    const read = (file: string | undefined): Buffer | undefined => (file ? readFileSync(file) : undefined);
    return {
      authorization: entry?.username ? basicOf(entry.username, entry.password ?? '') : undefined,
      isForAllHosts: entry?.pass_credentials_all ?? false,
      tls: { ca: read(entry?.caFile), cert: read(entry?.certFile), key: read(entry?.keyFile) },
    };
  } catch {
    // The parser's message might quote a password.
    throw new FetchFailed(`${path}, or a file that it names, cannot be read`);
  }
}
