import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { shape, text } from '../flux/view.js';
import { isObject, type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';
import { nearest } from '../syntax/nearest.js';
import { decodeText, readFailure } from '../syntax/text.js';
import { clusterEntry, type KubeContext, userEntry } from './context.js';
import { asExec } from './exec-plugin.js';
import { podContext } from './pod.js';

const asKubeconfig = shape({ 'current-context': text }).view;
const asContext = shape({ cluster: text, user: text, namespace: text }).view;
const asNamed = shape({ name: text }).view;

const MAX_LISTED = 5;
const PATH_KEYS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile'];
const TLS_KEYS = ['certificate-authority', 'certificate-authority-data', 'insecure-skip-tls-verify'] as const;

/** The context that kubectl would use with these values of `--kubeconfig` and `--context`. */
export function loadContext(file?: string, contextName?: string): KubeContext {
  if (file !== undefined) return contextIn([file], contextName);
  const candidates = defaultPaths();
  const paths = candidates.filter((path) => existsSync(path));
  if (paths.length > 0) return contextIn(paths, contextName);

  const pod = contextName ? undefined : podContext();
  if (!pod) throw new Error(`there is no kubeconfig at ${candidates.join(' or ')}; pass --kubeconfig`);
  return pod;
}

export function contextNames(file?: string): string[] {
  const paths = file === undefined ? defaultPaths().filter((path) => existsSync(path)) : [file];
  return namesIn(paths.map(readConfig), 'context');
}

function defaultPaths(): string[] {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  return listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
}

function namesIn(configs: readonly JsonObject[], type: string): string[] {
  const entries = configs.flatMap((config) => listAt(config, `${type}s`));
  return [...new Set(entries.flatMap((entry) => asNamed(entry).name ?? []))];
}

/** Cloud providers give contexts long names, of which a user types a part. */
function suggest(typed: string, known: readonly string[]): string {
  const meant = nearest(typed, known) ?? known.find((name) => typed !== '' && name.includes(typed));
  if (meant) return `; did you mean "${meant}"?`;
  return known.length > 0 && known.length <= MAX_LISTED
    ? `; it has ${known.map((name) => `"${name}"`).join(', ')}`
    : '';
}

/** Of several files, the first to name something wins. */
function contextIn(paths: readonly string[], contextName: string | undefined): KubeContext {
  const files = paths.map((path) => ({ path, config: readConfig(path) }));
  const wrong = (reason: string): Error => new Error(`the kubeconfig ${paths.join(delimiter)} ${reason}`);

  const entry = (type: string, name: string): JsonObject => {
    for (const { path, config } of files) {
      const found = listAt(config, `${type}s`).find((item) => asNamed(item).name === name);
      if (found) return withAbsolutePaths(objectAt(found, type) ?? {}, dirname(path));
    }
    const known = namesIn(
      files.map(({ config }) => config),
      type,
    );
    throw wrong(`has no ${type} "${name}"${suggest(name, known)}`);
  };

  const name = contextName || files.map(({ config }) => asKubeconfig(config)['current-context']).find(Boolean);
  if (!name) throw wrong('has no current-context; set one, or pass --context');
  const context = asContext(entry('context', name));
  const cluster = clusterEntry.view(entry('cluster', context.cluster ?? ''));
  const address = cluster.server ?? '';
  const mentionsTls = TLS_KEYS.some((key) => cluster[key]);
  const server = address.includes('://') ? address : `${mentionsTls ? 'https' : 'http'}://${address}`;
  if (!/^https?:/.test(server) || !URL.canParse(server)) throw wrong(`has no server URL for the context "${name}"`);
  const user = userEntry.view(context.user ? entry('user', context.user) : {});
  return { name, namespace: context.namespace, server: new URL(server), cluster, user };
}

function readConfig(path: string): JsonObject {
  let yaml: string;
  try {
    yaml = decodeText(readFileSync(path));
  } catch (error) {
    throw new Error(`cannot read the kubeconfig ${path}: ${readFailure(error)}`, { cause: error });
  }
  const document = parseDocument(yaml, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  // The parser's message quotes the file, which holds credentials.
  const [error] = document.errors;
  if (error) throw new Error(`the kubeconfig ${path} is not valid YAML at line ${error.linePos?.[0].line}`);
  const config: unknown = document.toJS() ?? {};
  if (!isObject(config)) throw new Error(`${path} is not a kubeconfig`);
  return config;
}

function withAbsolutePaths(entry: JsonObject, folder: string): JsonObject {
  const absolute = { ...entry };
  for (const key of PATH_KEYS) {
    const path = stringAt(entry, key);
    if (path) absolute[key] = resolve(folder, path);
  }
  // A bare command is looked up on PATH.
  const { exec } = userEntry.view(entry);
  const { command = '' } = asExec(exec);
  if (/[\\/]/.test(command)) absolute.exec = { ...exec, command: resolve(folder, command) };
  return absolute;
}
