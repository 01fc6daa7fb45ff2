import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { type JsonObject, listAt, objectAt, stringAt } from '../syntax/json.js';
import { pemOf } from './files.js';

/** Runs a kubeconfig's credential plugin and returns the `status` that it prints. */
export async function runExecPlugin(exec: JsonObject, cluster: JsonObject): Promise<JsonObject> {
  const command = stringAt(exec, 'command') ?? '';
  const failure = (reason: string): Error => new Error(`the kubeconfig's credential plugin "${command}" ${reason}`);
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) throw failure('needs a terminal as standard input');

  const spec = { interactive, cluster: exec.provideClusterInfo === true ? clusterInfo(cluster) : undefined };
  const env: NodeJS.ProcessEnv = { ...process.env };
  for (const variable of listAt(exec, 'env')) env[stringAt(variable, 'name') ?? ''] = stringAt(variable, 'value');
  env.KUBERNETES_EXEC_INFO = JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec });

  const args = listAt(exec, 'args').map((arg) => (typeof arg === 'string' ? arg : JSON.stringify(arg)));
  const plugin = spawn(command, args, { env, stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'] });
  const stop = (): boolean => plugin.kill();
  process.once('exit', stop);
  const [output] = await Promise.all([text(plugin.stdout), once(plugin, 'close')])
    .catch((error: NodeJS.ErrnoException) => {
      throw failure(`cannot be run (${error.code}). ${stringAt(exec, 'installHint') ?? ''}`.trim());
    })
    .finally(() => process.off('exit', stop));
  if (plugin.exitCode !== 0) throw failure(`ended with ${plugin.signalCode ?? `exit status ${plugin.exitCode}`}`);

  const status = statusIn(output);
  if (!status?.token && !status?.clientCertificateData) throw failure('printed no token and no certificate');
  if (!status.clientCertificateData !== !status.clientKeyData) throw failure('printed half of a key pair');
  return status;
}

function clusterInfo(cluster: JsonObject): JsonObject {
  const extension = listAt(cluster, 'extensions').find(
    (entry) => stringAt(entry, 'name') === 'client.authentication.k8s.io/exec',
  );
  const ca = pemOf(cluster, 'certificate-authority');
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'] || undefined,
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': cluster['proxy-url'] || undefined,
    'disable-compression': cluster['disable-compression'] || undefined,
    config: objectAt(extension, 'extension') ?? null,
  };
}

function statusIn(output: string): JsonObject | undefined {
  try {
    return objectAt(JSON.parse(output), 'status');
  } catch {
    return undefined;
  }
}
