import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { map, shape, text } from '../../flux/view.js';
import { loginEnvironment } from '../environment.js';
import { findProgram, type Tools } from '../tools.js';
import { FetchFailed } from './failure.js';
import { helmConfigPath } from './helm-login.js';
import { DOCKER_HUB } from './oci-address.js';

export type Login = { readonly user: string; readonly password: string } | { readonly refreshToken: string };

// `docker login` and Helm 4 store the Hub's login under the first. Other clients use the host that they were given.
const HUB_KEYS = ['https://index.docker.io/v1/', DOCKER_HUB, 'registry-1.docker.io', 'docker.io'];

const asConfig = shape({ auths: map, credHelpers: map, credsStore: text }).view;
const asEntry = shape({ auth: text, username: text, password: text, identitytoken: text }).view;
const asHelperAnswer = shape({ Username: text, Secret: text }).view;

/** What `helm registry login` or `docker login` left for a registry, in Helm's order. */
export async function dockerLogin(host: string, tools: Tools): Promise<Login | undefined> {
  if (!tools.usesLogins) return undefined;
  const ofHelm = process.env.HELM_REGISTRY_CONFIG || helmConfigPath('registry/config.json');
  const ofDocker = join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json');
  return (await loginIn(ofHelm, host, tools)) ?? loginIn(ofDocker, host, tools);
}

/** A helper that is missing or fails has none, so public registries still work. */
async function loginIn(path: string, host: string, tools: Tools): Promise<Login | undefined> {
  const { auths = {}, credHelpers = {}, credsStore } = asConfig(readConfig(path));
  const keys = HUB_KEYS.includes(host) ? HUB_KEYS : [host];
  const key = keys.find((one) => one in credHelpers) ?? keys.find((one) => one in auths) ?? keys[0] ?? host;
  const helper = credHelpers[key] ?? credsStore;
  const stored = typeof helper === 'string' ? await askHelper(helper, key, tools) : undefined;
  if (stored) return stored;

  // Older clients wrote a URL.
  const written = Object.keys(auths).find((name) => keys.includes(/^(?:https?:\/\/)?([^/]*)/.exec(name)?.[1] ?? ''));
  const { auth, username, password, identitytoken } = asEntry(auths[key] ?? auths[written ?? key]);
  if (identitytoken) return { refreshToken: identitytoken };
  const pair = /^([^:]*):(.*)$/s.exec(Buffer.from(auth ?? '', 'base64').toString());
  if (pair) return { user: pair[1] ?? '', password: pair[2] ?? '' };
  return username && password ? { user: username, password } : undefined;
}

function readConfig(path: string): unknown {
  try {
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8').trim() || '{}') : {};
  } catch {
    // The parser's message would quote the file.
    throw new FetchFailed(`${path} cannot be read as JSON`);
  }
}

async function askHelper(helper: string, key: string, tools: Tools): Promise<Login | undefined> {
  const program = findProgram(`docker-credential-${helper}`);
  if (!program) return undefined;
  const { stdout } = await tools.run(program, ['get'], { input: key, env: loginEnvironment() });
  try {
    const { Username: user, Secret: password } = asHelperAnswer(JSON.parse(stdout.toString()));
    if (!user || !password) return undefined;
    return user === '<token>' ? { refreshToken: password } : { user, password };
  } catch {
    // It says in plain words that it has none.
    return undefined;
  }
}
