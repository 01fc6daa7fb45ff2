import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { isObject, type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';
import { decodeText, readFailure } from '../syntax/text.js';

/** One context of the user's kubeconfig, with its entries as written and their paths made absolute. */
export interface KubeContext {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly server: URL;
  readonly cluster: JsonObject;
  readonly user: JsonObject;
}

interface ConfigFile {
  readonly path: string;
  readonly config: JsonObject;
}

const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];

/**
 * Chooses a context as kubectl does: of the files in KUBECONFIG, the first to name something wins. The client library
 * takes the last file's context, which could send a write to another cluster.
 */
export function loadContext(file: string | undefined, contextName: string | undefined): KubeContext {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const paths = file === undefined ? candidates.filter((path) => existsSync(path)) : [file];
  if (paths.length === 0) throw new Error(`there is no kubeconfig at ${candidates.join(' or ')}; pass --kubeconfig`);
  const files = paths.map(readConfig);
  const wrong = (reason: string): Error => new Error(`the kubeconfig ${paths.join(delimiter)} ${reason}`);

  const entry = (type: string, name: string): JsonObject => {
    for (const { path, config } of files) {
      const found = listAt(config, `${type}s`).find((item) => stringAt(item, 'name') === name);
      if (found) return withAbsolutePaths(objectAt(found, type) ?? {}, dirname(path));
    }
    throw wrong(`has no ${type} "${name}"`);
  };

  const name = contextName ?? files.map(({ config }) => stringAt(config, 'current-context')).find(Boolean);
  if (!name) throw wrong('has no current-context; set one, or pass --context');
  const context = entry('context', name);
  const cluster = entry('cluster', stringAt(context, 'cluster') ?? '');
  const userName = stringAt(context, 'user');
  const address = stringAt(cluster, 'server') ?? '';
  const server = address.includes('://') ? address : `https://${address}`;
  if (!/^https?:/.test(server) || !URL.canParse(server)) throw wrong(`has no server URL for the context "${name}"`);
  const user = userName ? entry('user', userName) : {};
  return { name, namespace: stringAt(context, 'namespace'), server: new URL(server), cluster, user };
}

function readConfig(path: string): ConfigFile {
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (error) {
    throw new Error(`cannot read the kubeconfig ${path}: ${readFailure(error)}`, { cause: error });
  }
  const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  // The parser's message quotes the file, which holds credentials.
  const [error] = document.errors;
  if (error) throw new Error(`the kubeconfig ${path} is not valid YAML at line ${error.linePos?.[0].line}`);
  const config: unknown = document.toJS() ?? {};
  if (!isObject(config)) throw new Error(`${path} is not a kubeconfig`);
  return { path, config };
}

function withAbsolutePaths(entry: JsonObject, folder: string): JsonObject {
  const absolute = { ...entry };
  for (const key of PATH_KEYS) {
    const path = stringAt(entry, key);
    if (path) absolute[key] = resolve(folder, path);
  }
  // A bare command is looked up on PATH.
  const command = stringAt(entry, 'exec', 'command');
  if (command && /[\\/]/.test(command))
    absolute.exec = { ...objectAt(entry, 'exec'), command: resolve(folder, command) };
  return absolute;
}
