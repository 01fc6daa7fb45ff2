import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { isObject, type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';
import { decodeText, readFailure } from '../syntax/text.js';
import type { KubeContext } from './context.js';
import { podContext } from './pod.js';

interface ConfigFile {
  readonly path: string;
  readonly config: JsonObject;
}

const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];
const TLS_KEYS = ['certificate-authority', 'certificate-authority-data', 'insecure-skip-tls-verify'];

/** The context that kubectl would use with these values of `--kubeconfig` and `--context`. */
export function loadContext(file?: string, contextName?: string): KubeContext {
  if (file !== undefined) return contextIn([file], contextName);
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const paths = candidates.filter((path) => existsSync(path));
  if (paths.length > 0) return contextIn(paths, contextName);

  const pod = contextName ? undefined : podContext();
  if (!pod) throw new Error(`there is no kubeconfig at ${candidates.join(' or ')}; pass --kubeconfig`);
  return pod;
}

/** Of several files, the first to name something wins. */
function contextIn(paths: readonly string[], contextName: string | undefined): KubeContext {
  const files = paths.map(readConfig);
  const wrong = (reason: string): Error => new Error(`the kubeconfig ${paths.join(delimiter)} ${reason}`);

  const entry = (type: string, name: string): JsonObject => {
    for (const { path, config } of files) {
      const found = listAt(config, `${type}s`).find((item) => stringAt(item, 'name') === name);
      if (found) return withAbsolutePaths(objectAt(found, type) ?? {}, dirname(path));
    }
    throw wrong(`has no ${type} "${name}"`);
  };

  const name = contextName || files.map(({ config }) => stringAt(config, 'current-context')).find(Boolean);
  if (!name) throw wrong('has no current-context; set one, or pass --context');
  const context = entry('context', name);
  const cluster = entry('cluster', stringAt(context, 'cluster') ?? '');
  const userName = stringAt(context, 'user');
  const address = stringAt(cluster, 'server') ?? '';
  const mentionsTls = TLS_KEYS.some((key) => cluster[key]);
  const server = address.includes('://') ? address : `${mentionsTls ? 'https' : 'http'}://${address}`;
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
