import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as readText } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { anything, flag, listOf, shape, text } from '../flux/view.js';
import type { JsonObject } from '../syntax/json.js';
import type { ClusterEntry } from './context.js';
import type { Credentials } from './credentials.js';
import { pemOf } from './files.js';
import { parseObject } from './objects.js';

export const asExec = shape({
  apiVersion: text,
  command: text,
  args: listOf(anything),
  env: listOf(shape({ name: text, value: text })),
  interactiveMode: text,
  provideClusterInfo: flag,
  installHint: text,
}).view;

const asExecCredential = shape({
  status: shape({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text }),
}).view;

/** Runs a kubeconfig's credential plugin. `expires` is NaN where it names no time. */
export async function runExecPlugin(
  entry: JsonObject,
  cluster: ClusterEntry,
): Promise<Credentials & { expires: number }> {
  const exec = asExec(entry);
  const { command = '', installHint = '' } = exec;
  const failure = (reason: string): Error => new Error(`the kubeconfig's credential plugin "${command}" ${reason}`);
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal as standard input');

  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo(cluster) : undefined };
  const env: NodeJS.ProcessEnv = { ...process.env };
  for (const { name = '', value } of exec.env) env[name] = value;
  env.KUBERNETES_EXEC_INFO = JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec });

  const args = exec.args.map((arg) => (typeof arg === 'string' ? arg : JSON.stringify(arg)));
  const plugin = spawn(command, args, { env, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'] });
  const stop = (): boolean => plugin.kill();
  process.once('exit', stop);
  const [output] = await Promise.all([readText(plugin.stdout), once(plugin, 'close')])
    .catch((error: NodeJS.ErrnoException) => {
      throw failure(`cannot be run (${error.code}). ${installHint}`.trim());
    })
    .finally(() => process.off('exit', stop));
  if (plugin.exitCode !== 0) throw failure(`ended with ${plugin.signalCode ?? `exit status ${plugin.exitCode}`}`);

  const { status } = asExecCredential(parseObject(output));
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp = '' } = status;
  if (!token && !cert) throw failure('printed no token and no certificate');
  if (!cert !== !key) throw failure('printed half of a key pair');
  return { authorization: token && `Bearer ${token}`, cert, key, expires: Date.parse(expirationTimestamp) };
}

function clusterInfo(cluster: ClusterEntry): JsonObject {
  const forPlugin = cluster.extensions.find(({ name }) => name === 'client.authentication.k8s.io/exec');
  const ca = pemOf(cluster, 'certificate-authority');
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'] || undefined,
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster['proxy-url'] || undefined,
    'disable-compression': cluster['disable-compression'] || undefined,
    config: forPlugin?.extension ?? null,
  };
}
